#include "cli/command_line.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <csignal>
#include <sstream>

#include "base/error.h"
#include "base/file.h"
#include "base/heap.h"
#include "base/output.h"
#include "base/text.h"

namespace profgrind {
namespace {

namespace po = boost::program_options;

po::options_description describe(const Program& program) {
  constexpr unsigned line_length = 100;
  po::options_description description("Options", line_length, line_length - 32);
  for (const Option& option : all_options(program)) {
    if (option.value_name == nullptr) {
      description.add_options()(option.names, option.help);
    } else {
      description.add_options()(option.names, po::value<std::string>()->value_name(option.value_name),
                                option.help);
    }
  }
  return description;
}

std::string help_text(const Program& program) {
  std::ostringstream text;
  text << program.usage << '\n'
       << describe(program) << "\nExamples:\n"
       << program.examples << "\nExit status: " << program.exit_status << '\n';
  return text.str();
}

po::parsed_options parse(const po::options_description& description, const std::vector<std::string>& words,
                         std::optional<size_t> command_operand) {
  // The parser also asks about single words that may be an option's value, so an operand is recognised by
  // its distance from the end.
  size_t operand_count = 0;
  const auto take_operands = [&](std::vector<std::string>& rest) {
    std::vector<po::option> taken;
    if (rest.size() < 2 || rest.front().starts_with('-')) return taken;
    const size_t count = operand_count++ == command_operand ? rest.size() : 1;
    for (size_t i = 0; i < count; ++i) taken.emplace_back("", std::vector{rest[i]});
    rest.erase(rest.begin(), rest.begin() + static_cast<ptrdiff_t>(count));
    return taken;
  };
  return po::command_line_parser(words)
      .options(description)
      .style(po::command_line_style::unix_style & ~po::command_line_style::allow_guessing)
      .extra_style_parser(take_operands)
      .run();
}

// If a standard stream is closed, the next file to be opened would get its number and receive our messages.
// This fills such numbers with read-only descriptors.
void reserve_standard_streams() {
  int descriptor = 0;
  do {
    descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
  } while (descriptor >= 0 && descriptor <= STDERR_FILENO);
  close(descriptor);
}

// Overrides inherited dispositions. A closed pipe, as with `| head`, ends the program silently, and exceeding
// `ulimit -f` becomes an ordinary write error.
void set_write_signals() {
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

std::vector<Option> all_options(const Program& program) {
  std::vector<Option> options = program.options;
  options.insert(options.end(), {{"quiet,q", nullptr, "print only warnings and errors"},
                                 {"help,h", nullptr, "print this help"},
                                 {"version", nullptr, "print the version"}});
  return options;
}

Arguments::Arguments(const Program& program, const std::vector<std::string>& words) {
  const po::options_description description = describe(program);
  const auto read = [&](std::optional<size_t> command_operand) {
    operands_.clear();
    values_.clear();
    for (const po::option& option : parse(description, words, command_operand).options) {
      std::vector<std::string>& values = option.string_key.empty() ? operands_ : values_[option.string_key];
      values.insert(values.end(), option.value.begin(), option.value.end());
    }
    operands_follow_separator_ =
        operands_.size() < words.size() && words[words.size() - operands_.size() - 1] == "--";
  };
  try {
    if (program.starts_with_command != nullptr) {
      read(0);
      starts_with_command_ = program.starts_with_command(*this);
    }
    if (!starts_with_command_) read(program.command_operand);
  } catch (const po::unknown_option& error) {
    for (const auto& [option, advice] : program.foreign_options) {
      if (error.get_option_name().starts_with(option)) throw UsageError("{}: {}", option, advice);
    }
    throw UsageError("{}", error.what());
  } catch (const po::error& error) {
    throw UsageError("{}", error.what());
  }
}

std::vector<std::string> Arguments::all(const std::string& option) const {
  return has(option) ? values_.at(option) : std::vector<std::string>();
}

std::optional<std::string> Arguments::last(const std::string& option) const {
  const std::vector<std::string> values = all(option);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::optional<uint64_t> Arguments::number(const std::string& option, uint64_t least, uint64_t most) const {
  const std::optional<std::string> given = last(option);
  if (!given) return std::nullopt;
  const std::optional<uint64_t> parsed = parse_number(*given);
  if (!parsed || *parsed < least || *parsed > most) {
    throw UsageError("--{} takes a whole number from {} to {}, not '{}'", option, least, most, *given);
  }
  return parsed;
}

std::optional<uint64_t> Arguments::seconds(const std::string& option) const {
  const std::optional<std::string> given = last(option);
  if (!given) return std::nullopt;
  const std::optional<uint64_t> parsed = parse_seconds(*given);
  if (!parsed) throw UsageError("--{} takes seconds, such as 2.5, not '{}'", option, *given);
  return parsed;
}

void Arguments::reject_choice(const std::string& option, const std::vector<std::string>& names) const {
  throw UsageError("--{} takes {}, not '{}'", option, join(names, "|"), values_.at(option).back());
}

int run_program(const Program& program, int argc, char** argv,
                int (*body)(const Arguments&, const Console&)) {
  reserve_standard_streams();
  if (!program.command_operand) set_write_signals();  // a profiled command would inherit these
  keep_freed_memory();
  const Console console(program.name);
  try {
    const Arguments arguments(program, {argv + 1, argv + argc});
    if (arguments.has("help")) {
      write_file("-", help_text(program));
    } else if (arguments.has("version")) {
      write_file("-", fmt::format("{} (profgrind) {}\n", program.name, version));
    } else {
      return body(arguments, Console(program.name, arguments.has("quiet")));
    }
    return 0;
  } catch (const UsageError& error) {
    console.warn(fmt::format("{}; see '{} --help'", error.what(), program.name));
    return 2;
  } catch (const std::bad_alloc&) {
    console.warn("out of memory");
    return program.failure_status;
  } catch (const std::exception& error) {
    console.warn(error.what());
    return program.failure_status;
  }
}

}  // namespace profgrind
