// What the manual page and the completions both need of an option.
#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "cli/command_line.h"

namespace profgrind {

inline std::string replaced(std::string_view text, char old, std::string_view replacement) {
  std::string result;
  for (const char character : text) {
    result += character == old ? replacement : std::string_view(&character, 1);
  }
  return result;
}

// Such as -F and --frequency.
inline std::vector<std::string> spellings(const Option& option) {
  std::string_view names = option.names;
  const std::string long_name = "--" + std::string(take_until(names, ','));
  return names.empty() ? std::vector{long_name} : std::vector{"-" + std::string(names), long_name};
}

inline std::string_view value_of(const Option& option) {
  return option.value_name != nullptr ? option.value_name : "";
}

std::string manual_page(const Program& program);
std::string bash_completion(const Program& program);
std::string zsh_completion(const Program& program);

}  // namespace profgrind
