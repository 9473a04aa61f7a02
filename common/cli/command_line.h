// Command-line handling that the three programs share: parsing, -h, --version, -q and exit statuses.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/console.h"

namespace profgrind {

inline constexpr std::string_view version = "0.2.0";

struct Option {
  const char* names;       // "long" or "long,s"
  const char* value_name;  // nullptr for a flag
  const char* help;
};

class Arguments;

struct Program {
  std::string_view name;
  std::string_view usage;
  std::vector<Option> options;
  std::string_view examples;
  std::string_view exit_status = "0 on success, 1 on failure, 2 on wrong usage.";
  // The operand with this index starts another program's command line, whose options are not ours.
  std::optional<size_t> command_operand = std::nullopt;
  int failure_status = 1;
  // Decides whether the operands before `command_operand` were omitted, so that the first operand is the
  // command. In its argument, every word from the first operand on counts as an operand.
  bool (*starts_with_command)(const Arguments&) = nullptr;
  // Options of other tools that users may type from habit, each with what to do instead.
  std::map<std::string, std::string> foreign_options = {};
};

// The program's own options, followed by those that all programs share.
std::vector<Option> all_options(const Program& program);

class Arguments {
 public:
  // Throws UsageError, as do the accessors.
  Arguments(const Program& program, const std::vector<std::string>& words);

  const std::vector<std::string>& operands() const { return operands_; }
  bool starts_with_command() const { return starts_with_command_; }
  bool operands_follow_separator() const { return operands_follow_separator_; }
  bool has(const std::string& option) const { return values_.contains(option); }
  std::vector<std::string> all(const std::string& option) const;
  std::optional<std::string> last(const std::string& option) const;
  std::optional<uint64_t> number(const std::string& option, uint64_t least, uint64_t most) const;
  // Parses a value in seconds, and returns nanoseconds.
  std::optional<uint64_t> seconds(const std::string& option) const;

  template <class Choice>
  std::optional<Choice> choice(const std::string& option,
                               std::initializer_list<std::pair<std::string_view, Choice>> choices) const {
    const std::optional<std::string> given = last(option);
    if (!given) return std::nullopt;
    std::vector<std::string> names;
    for (const auto& [name, value] : choices) {
      if (name == *given) return value;
      names.emplace_back(name);
    }
    reject_choice(option, names);
  }

 private:
  [[noreturn]] void reject_choice(const std::string& option, const std::vector<std::string>& names) const;

  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
  bool starts_with_command_ = false;
  bool operands_follow_separator_ = false;
};

// Runs `body`, and turns an exception into a one-line message and an exit status.
int run_program(const Program& program, int argc, char** argv, int (*body)(const Arguments&, const Console&));

}  // namespace profgrind
