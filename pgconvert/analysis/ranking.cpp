#include "pgconvert/analysis/ranking.h"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "base/error.h"
#include "model/short_name.h"

namespace profgrind {
namespace {

// Moves back to the start of a UTF-8 character.
size_t character_start(std::string_view text, size_t at) {
  while (at > 0 && (text[at] & 0xc0) == 0x80) --at;
  return at;
}

std::string abbreviate(const std::string& name, size_t longest) {
  if (name.size() <= longest) return name;
  std::string brief = shorten(name);
  if (brief.size() <= longest) return brief;
  return brief.substr(0, character_start(brief, longest / 3)) + "..." +
         brief.substr(character_start(brief, brief.size() - (2 * longest / 3 - 3)));
}

}  // namespace

std::vector<FunctionId> functions_by_cost(const Report& report, size_t ranked_count) {
  std::vector<std::tuple<int64_t, int64_t, bool, std::string_view, FunctionId>> ranked;
  for (const FunctionId id : report.profile.functions.ids()) {
    auto [first, second] = report.tree().cost_of(id, report.settings.value);
    if (report.settings.sorts_by_inclusive) std::swap(first, second);
    if (first != 0 || second != 0) {
      ranked.emplace_back(-std::abs(first), -std::abs(second), first < 0, report.names[id], id);
    }
  }
  const auto middle = ranked.begin() + static_cast<ptrdiff_t>(std::min(ranked_count, ranked.size()));
  std::ranges::nth_element(ranked, middle);
  std::sort(ranked.begin(), middle);
  std::vector<FunctionId> functions;
  functions.reserve(ranked.size());
  for (const auto& entry : ranked) functions.push_back(std::get<FunctionId>(entry));
  return functions;
}

std::vector<FunctionId> listed_functions(const Report& report) {
  const NameQuery& query = report.settings.listed;
  std::vector<FunctionId> functions = functions_by_cost(report);
  const NameMatches matches = match_names(report.profile, query, MatchScope::functions, report.names);
  for (const std::string& note : matches.notes) report.console.note(note);
  std::erase_if(functions,
                [&](FunctionId id) { return !query.patterns.empty() && matches.functions[id] == 0; });
  if (functions.empty()) {
    throw Error("no function with a cost matches {}; '-f text --top 0' lists them", query.text());
  }
  return functions;
}

std::vector<std::string> display_names(const Report& report, const std::vector<FunctionId>& functions,
                                       size_t longest) {
  if (!report.settings.shortens_names) longest = SIZE_MAX;
  std::map<std::string, size_t> uses;
  for (const FunctionId id : functions) {
    if (report.names[id].size() <= longest) uses[report.names[id]] = 1;
  }
  std::vector<std::string> names;
  for (const FunctionId id : functions) {
    std::string& name = names.emplace_back(abbreviate(report.names[id], longest));
    if (name == report.names[id]) continue;
    if (const size_t number = ++uses[name]; number > 1) name += fmt::format(" [#{}]", number);
  }
  return names;
}

}  // namespace profgrind
