#include "pgconvert/output_choice.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/input.h"
#include "base/output.h"
#include "base/source_ending.h"
#include "base/text.h"
#include "formats/detection.h"

namespace profgrind {
namespace {

namespace fs = std::filesystem;

std::string lower_case(std::string text) {
  for (char& character : text) {
    character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  }
  return text;
}

bool has_foreign_ending(const fs::path& path) {
  constexpr std::string_view endings =
      " .png .jpg .jpeg .gif .webp .pdf .ps .eps .csv .tsv .xls .xlsx .json .xml .yaml .yml .toml .md "
      ".rst "
      ".doc .docx .sh .rb .pl .sql .db .sqlite .o .a .so .exe .data .gz .bz2 .xz .zst .zip .tar .tgz ";
  return has_source_ending(path) ||
         endings.find(" " + lower_case(path.extension()) + " ") != std::string_view::npos;
}

// Returns an empty string if the file extension matches no format.
std::string format_by_ending(const std::string& output) {
  const std::string lowered = lower_case(output);
  for (const OutputFormat& format : output_formats()) {
    for (const std::string& ending : format.endings) {
      if (lowered.ends_with(ending)) return format.name;
    }
  }
  if (!has_foreign_ending(output)) return "";
  throw UsageError("{}: pgconvert writes no {} files; choose another name, or give -f with one of {}", output,
                   fs::path(output).extension().native(), list_in_words(output_format_names()));
}

bool is_earlier_output(const std::string& path, const OutputFormat& new_format) {
  constexpr size_t head_size = 256 << 10;
  Input input(path);
  const std::string_view head = input.peek(head_size);
  const bool is_gzipped = input.random_access() == nullptr;
  return std::ranges::any_of(output_formats(), [&](const OutputFormat& format) {
    return is_gzipped == format.needs.gzip &&
           format.is_earlier_output({head, head.size() < head_size, format.name == new_format.name});
  });
}

bool is_terminal(const std::string& output) {
  return output == "-" && isatty(STDOUT_FILENO) != 0;
}

// The option that chooses a view of the text format, or nothing.
std::string choose_view(const Arguments& arguments, const std::string& format_name) {
  std::vector<std::string> views;
  for (const OutputFormat& format : output_formats()) {
    if (arguments.has(format.view_option)) views.push_back(format.view_option);
  }
  if (views.size() > 1) throw UsageError("--{} exclude each other", join(views, " and --"));
  if (views.empty()) {
    return arguments.has("inverted") && (format_name.empty() || format_name == "text") ? "tree" : "";
  }
  const std::string& view = views.front();
  if (!format_name.empty() && format_name != "text") throw UsageError("--{} is only for -f text", view);
  if (arguments.has("files") && (view == "list" || view == "disasm")) {
    throw UsageError("--{} and --files exclude each other", view);
  }
  return view;
}

// Checks that the format supports all the options that were given. If no format has been chosen yet, the
// options choose one.
std::string choose_by_options(const Arguments& arguments, std::string name, const std::string& view) {
  std::map<std::string, std::vector<const OutputFormat*>> owners;
  for (const OutputFormat& format : output_formats()) {
    for (const std::string& option : format.options) {
      if (arguments.has(option)) owners[option].push_back(&format);
    }
  }
  for (const auto& [option, formats] : owners) {
    std::vector<std::string> choices;
    bool is_allowed = false;
    for (const OutputFormat* format : formats) {
      if (name.empty() && format->view_option.empty()) name = format->name;
      is_allowed |= format->name == name && (format->view_option.empty() || format->view_option == view);
      choices.push_back(format->view_option.empty() ? "-f " + format->name : "--" + format->view_option);
    }
    if (!is_allowed) throw UsageError("--{} is only for {}", option, list_in_words(choices));
  }
  return name;
}

}  // namespace

const OutputFormat& choose_format(const Arguments& arguments, const std::string& output) {
  std::string name = arguments.has("format") ? arguments.all("format").back() : format_by_ending(output);
  if (arguments.has("format") && std::ranges::count(output_formats(), name, &OutputFormat::name) == 0) {
    throw UsageError("--format takes one of {}, not '{}'", list_in_words(output_format_names()), name);
  }
  const std::string view = choose_view(arguments, name);
  if (name.empty() && !view.empty()) name = "text";
  name = choose_by_options(arguments, name, view);
  if (name.empty()) {
    const bool wants_table = arguments.has("top") || arguments.has("files") || arguments.has("fail-above");
    name = wants_table || is_terminal(output) ? "text" : output_formats().front().name;
  }

  const auto row = std::ranges::find_if(output_formats(), [&](const OutputFormat& format) {
    return format.name == name && format.view_option == view;
  });
  const OutputFormat& format = *row;
  if (const std::vector<std::string> names = output_format_names(true);
      arguments.has("top") && std::ranges::count(names, name) == 0) {
    throw UsageError("--top is only for -f {}", join(names, " and -f "));
  }
  if (arguments.has("inverted") && !format.can_be_inverted) {
    throw UsageError("--inverted is only for --tree, -f svg and -f folded");
  }
  if (format.needs.terminal && !is_terminal(output)) {
    throw UsageError("--interactive needs a terminal as its output; --tree and --callers write text");
  }
  if (format.needs.gzip && is_terminal(output)) {
    throw UsageError("{} is a binary format; name an OUTPUT, such as out{}", name, format.endings.front());
  }
  return format;
}

void fit_to_terminal(const std::string& output, ReportSettings& settings) {
  if (!is_terminal(output)) return;
  constexpr size_t usual_width = 80;
  winsize size{};
  settings.terminal_width =
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : usual_width;
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  settings.uses_color = variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

void check_replaceable(const std::string& output, const OutputFormat& format,
                       const std::vector<std::string>& inputs) {
  std::error_code ignored;
  if (output == "-") return;
  if (is_recording(detect_format(open_regular_file(output).read_at(0, detection_size)))) {
    throw UsageError("{} is a recording, and would be overwritten", output);
  }
  if (output.ends_with(".pgdata")) {
    throw UsageError("only pgcollect writes .pgdata; to merge {}, use --add", output);
  }
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, output, ignored)) {
      throw UsageError("{} is an input, and would be overwritten", output);
    }
  }
  // A descriptor that the shell has opened is written to, not replaced.
  if (descriptor_named(output) || !fs::is_regular_file(output, ignored) || fs::is_empty(output, ignored)) {
    return;
  }
  if (is_program(output)) {
    throw UsageError("{} is a program, and would be overwritten; programs are found through the recording",
                     output);
  }
  std::string reason = "is not an earlier output of pgconvert";
  try {
    if (is_earlier_output(output, format)) return;
  } catch (const Error& error) {
    reason = fmt::format("cannot be checked ({})", error.what());
  }
  throw UsageError("{} {}, and would be overwritten; remove it, or choose another name", output, reason);
}

}  // namespace profgrind
