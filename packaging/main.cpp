// Writes a program's manual page or shell completion, from the same table as its --help.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "pgcollect/options.h"
#include "pgconvert/options.h"
#include "pginfo/usage.h"

namespace profgrind {
namespace {

std::string replaced(std::string_view text, char old, std::string_view replacement) {
  std::string result;
  for (const char character : text)
    result += character == old ? replacement : std::string_view(&character, 1);
  return result;
}

// Such as -F and --frequency.
std::vector<std::string> spellings(const Option& option) {
  std::string_view names = option.names;
  const std::string long_name = "--" + std::string(take_until(names, ','));
  return names.empty() ? std::vector{long_name} : std::vector{"-" + std::string(names), long_name};
}

std::string_view value_of(const Option& option) {
  return option.value_name != nullptr ? option.value_name : "";
}

// Empty unless the value is one of some words.
std::string choices(const Option& option) {
  return value_of(option).find('|') == std::string_view::npos ? "" : replaced(value_of(option), '|', " ");
}

std::string roff(std::string_view text) {
  return "\\&" + replaced(replaced(replaced(text, '\\', "\\e"), '-', "\\-"), '\'', "\\(aq");
}

std::string manual_page(const Program& program) {
  std::string synopsis;
  std::vector<std::string> description;
  for (std::string_view rest = program.usage.substr(program.usage.find(':') + 1); !rest.empty();) {
    const std::string_view line = trim(take_until(rest, '\n'));
    if (line.starts_with(program.name)) {
      synopsis += fmt::format(".B {}\n{}\n.br\n", program.name, roff(trim(line.substr(program.name.size()))));
    } else {
      description.push_back(roff(line));
    }
  }
  std::string page = fmt::format(
      ".TH {0} 1 \"\" \"profgrind {1}\"\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n{3}.SH DESCRIPTION\n{4}\n.SH "
      "OPTIONS\n",
      program.name, version, description.front().substr(2), synopsis, join(description, "\n"));
  for (const Option& option : all_options(program)) {
    page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(join(spellings(option), ", ")),
                        roff(value_of(option)), roff(option.help));
  }
  return page + fmt::format(
                    ".SH EXAMPLES\n.nf\n{}.fi\n.SH EXIT STATUS\n{}\n.SH SEE ALSO\npgcollect(1), "
                    "pgconvert(1), pginfo(1), kcachegrind(1), and the manual in share/doc/profgrind.\n",
                    roff(program.examples), roff(program.exit_status));
}

std::string bash_completion(const Program& program) {
  std::vector<std::string> words;
  std::vector<std::string> with_values;
  std::string cases;
  for (const Option& option : all_options(program)) {
    const std::vector<std::string> names = spellings(option);
    words.insert(words.end(), names.begin(), names.end());
    if (option.value_name == nullptr) continue;
    with_values.push_back(join(names, "|"));
    const std::string source = !choices(option).empty()     ? "-W '" + choices(option) + "'"
                               : value_of(option) == "DIR"  ? "-d"
                               : value_of(option) == "FILE" ? "-f"
                                                            : "-W ''";
    cases += fmt::format("    {}) mapfile -t COMPREPLY < <(compgen {} -- \"$word\"); return ;;\n",
                         with_values.back(), source);
  }
  const std::string command = !program.command_operand
                                  ? ""
                                  : fmt::format(R"(  local i operands=0
  for ((i = 1; i <= COMP_CWORD; i++)); do
    case ${{COMP_WORDS[i]}} in
      {}) ((++i)) ;;
      -*) ;;
      *) if ((operands++ == {})) && declare -F _command_offset >/dev/null; then _command_offset $i; return; fi ;;
    esac
  done
)",
                                                join(with_values, "|"), *program.command_operand);
  return fmt::format(R"(_{0}() {{
  local word=${{COMP_WORDS[COMP_CWORD]}}
{1}  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
{2}  esac
  if [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W '{3}' -- "$word")
  else
    mapfile -t COMPREPLY < <(compgen -f -- "$word")
  fi
}}
complete -o filenames -F _{0} {0}
)",
                     program.name, command, cases, join(words, " "));
}

std::string zsh_completion(const Program& program) {
  std::string script = fmt::format("#compdef {}\n_arguments -s \\\n", program.name);
  for (const Option& option : all_options(program)) {
    const std::string action = !choices(option).empty()     ? "(" + choices(option) + ")"
                               : value_of(option) == "DIR"  ? "_directories"
                               : value_of(option) == "FILE" ? "_files"
                                                            : " ";
    const std::string value = option.value_name == nullptr
                                  ? ""
                                  : fmt::format(":{}:{}", replaced(value_of(option), ':', "\\:"), action);
    for (const std::string& name : spellings(option)) {
      const std::string specification =
          fmt::format("*{}[{}]{}", name, replaced(replaced(option.help, '[', "\\["), ']', "\\]"), value);
      script += fmt::format("  {} \\\n", shell_words({&specification, 1}));
    }
  }
  return script + (program.command_operand
                       ? "  '1:file:_files' '(-)2:command:_command_names -e' '*::arguments:_normal'\n"
                       : "  '*:file:_files'\n");
}

int describe(const Arguments& arguments, const Console& /*console*/) {
  const auto write = arguments.choice<std::string (*)(const Program&)>(
      "as", {{"man", manual_page}, {"bash", bash_completion}, {"zsh", zsh_completion}});
  const std::optional<Program> program = arguments.choice<Program>(
      "program",
      {{"pgcollect", pgcollect_program()}, {"pgconvert", pgconvert_program()}, {"pginfo", pginfo_program()}});
  if (!write || !program) throw UsageError("both --program and --as are needed");
  write_file("-", (*write)(*program));
  return 0;
}

}  // namespace
}  // namespace profgrind

int main(int argc, char** argv) {
  const profgrind::Program program{.name = "describe",
                                   .usage = "Usage: describe --program NAME --as man|bash|zsh\n",
                                   .options = {{"program", "NAME", "the program to describe"},
                                               {"as", "man|bash|zsh", "a manual page or a completion"}},
                                   .examples = "  describe --program pginfo --as man\n"};
  return run_program(program, argc, argv, profgrind::describe);
}
