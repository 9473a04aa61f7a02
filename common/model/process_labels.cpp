#include "model/process_labels.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/file.h"
#include "base/flat_map.h"
#include "base/source_ending.h"
#include "base/text.h"
#include "base/utf8.h"

namespace profgrind {
namespace {

using Command = std::vector<std::string>;

constexpr size_t most_telling_words = 3;
constexpr size_t longest_shown_word = 60;

// The distinct commands of one program.
struct ProgramRuns {
  std::set<Command> commands;
  FlatMap<std::string_view, size_t> uses;  // for each word, how many commands contain it

  void add(const Command& command) {
    const auto [stored, is_new] = commands.insert(command);
    if (!is_new) return;
    for (const std::string_view word : std::set<std::string_view>(stored->begin(), stored->end())) {
      ++uses[word];
    }
  }
};

// gcc passes files such as /tmp/ccX3fQ1a.s between its programs. They differ in every run, and mean nothing
// to the user.
bool is_compiler_temporary(std::string_view word) {
  const std::string_view name = base_name(word);
  return name.size() != word.size() && name.starts_with("cc") && name.find('.') == 8 &&
         (name.ends_with(".s") || name.ends_with(".o") || name.ends_with(".res"));
}

// A path keeps its end, and other text its start.
std::string shortened_word(std::string_view word) {
  if (word.size() <= longest_shown_word) return std::string(word);
  const bool is_path = word.find(' ') == std::string_view::npos;
  return valid_utf8(is_path ? fmt::format("...{}", word.substr(word.size() - longest_shown_word))
                            : fmt::format("{}...", word.substr(0, longest_shown_word)));
}

// The index of the argument that best names the command's source file and is not an output, or 0 if there is
// none.
size_t find_source(const Command& command, const ProgramRuns& runs) {
  size_t best = 0;
  const auto rank = [&](size_t index) {
    return std::pair(runs.uses.at(command[index]), SIZE_MAX - command[index].size());
  };
  for (size_t i = 1; i < command.size(); ++i) {
    const std::string& before = command[i - 1];
    const bool is_input = before != "-o" && before != "-include" && !command[i].ends_with(".d") &&
                          !command[i].starts_with('-') && command[i].find(' ') == std::string::npos;
    if (!is_input || !has_source_ending(command[i]) || is_compiler_temporary(command[i])) continue;
    if (best == 0 || rank(i) < rank(best)) best = i;
  }
  return best;
}

std::string choose_arguments(const Command& command, const ProgramRuns& runs) {
  // Word 0 counts too, since servers such as PostgreSQL rewrite it to say what a process does.
  std::vector<std::tuple<size_t, bool, size_t>> ranked;
  for (size_t i = 0; i < command.size(); ++i) {
    const size_t uses = runs.uses.at(command[i]);
    if (uses == runs.commands.size() || is_compiler_temporary(command[i])) continue;
    ranked.emplace_back(uses, command[i].starts_with('-'), i);
  }
  std::ranges::sort(ranked);
  const size_t source = find_source(command, runs);
  std::set<size_t> chosen;
  size_t fewest_uses = runs.commands.size();
  if (source != 0) fewest_uses = runs.uses.at(command[*chosen.insert(source).first]);
  for (const auto& [uses, is_option, index] : ranked) {
    if (fewest_uses == 1 || chosen.size() >= most_telling_words) break;
    fewest_uses = std::min(fewest_uses, uses);
    if (!chosen.insert(index).second) continue;
    if (!is_option && index > 1 && command[index - 1].starts_with('-')) chosen.insert(index - 1);
  }
  std::vector<std::string> words;
  words.reserve(chosen.size());
  for (const size_t index : chosen) words.push_back(shortened_word(command[index]));
  return join(words, " ");
}

}  // namespace

std::string program_name(const Process& process) {
  const std::string& name = process.former_names.empty() ? process.name : process.former_names.front();
  // The kernel truncates the name, but the command line may have it in full.
  const std::string_view whole = process.command.empty() ? "" : base_name(process.command.front());
  const bool is_cut = name.size() == longest_task_name && whole.starts_with(name);
  return is_cut ? std::string(whole.substr(0, whole.find(' ', name.size()))) : name;
}

Table<ProcessId, std::string> distinguishing_arguments(const Table<ProcessId, Process>& processes) {
  std::map<std::string, ProgramRuns> programs;
  for (const Process& process : processes) {
    if (!process.command.empty()) programs[program_name(process)].add(process.command);
  }
  Table<ProcessId, std::string> texts;
  for (const Process& process : processes) {
    texts.add(choose_arguments(process.command, programs[program_name(process)]));
  }
  return texts;
}

}  // namespace profgrind
