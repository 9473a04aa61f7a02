// Writes a program's completions for bash and zsh.
#include <fmt/core.h>

#include "packaging/option_text.h"

namespace profgrind {
namespace {

// Empty unless the value is one of some words.
std::string choices(const Option& option) {
  return value_of(option).find('|') == std::string_view::npos ? "" : replaced(value_of(option), '|', " ");
}

}  // namespace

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

}  // namespace profgrind
