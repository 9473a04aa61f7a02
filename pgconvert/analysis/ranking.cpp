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

// The sort key: whether the change is noise, two negated magnitudes, whether the cost has shrunk, the name
// and the id.
using RankKey = std::tuple<bool, int64_t, int64_t, bool, std::string_view, FunctionId>;

// The roots that --by adds have no self cost.
bool ranks_by_inclusive(const Report& report, FunctionId id) {
  return report.settings.sorts_by_inclusive || is_group(report, id);
}

RankKey rank_key(const Report& report, FunctionId id, bool is_noise) {
  auto [first, second] = report.tree().cost_of(id, report.settings.value);
  if (ranks_by_inclusive(report, id)) std::swap(first, second);
  return {is_noise, -std::abs(first), -std::abs(second), first < 0, report.names[id], id};
}

std::vector<FunctionId> rank(std::vector<RankKey> keys, size_t ranked_count) {
  const auto middle = keys.begin() + static_cast<ptrdiff_t>(std::min(ranked_count, keys.size()));
  std::ranges::nth_element(keys, middle);
  std::sort(keys.begin(), middle);
  std::vector<FunctionId> functions;
  functions.reserve(keys.size());
  for (const RankKey& key : keys) functions.push_back(std::get<FunctionId>(key));
  return functions;
}

}  // namespace

bool is_group(const Report& report, FunctionId function) {
  return report.profile.functions[function].pseudo == PseudoFrame::group;
}

std::string abbreviate(const std::string& name, size_t longest) {
  if (name.size() <= longest) return name;
  std::string brief = shorten(name);
  if (brief.size() <= longest) return brief;
  return brief.substr(0, character_start(brief, longest / 3)) + "..." +
         brief.substr(character_start(brief, brief.size() - (2 * longest / 3 - 3)));
}

std::vector<FunctionId> functions_by_cost(const Report& report, size_t ranked_count) {
  std::vector<RankKey> keys;
  for (const FunctionId id : report.profile.functions.ids()) {
    const Cost cost = report.tree().cost_of(id, report.settings.value);
    if (cost.self != 0 || cost.inclusive != 0) keys.push_back(rank_key(report, id, false));
  }
  return rank(std::move(keys), ranked_count);
}

const Change& ranked_change(const Report& report, FunctionId function) {
  return (ranks_by_inclusive(report, function) ? report.changes().inclusive
                                               : report.changes().self)[function];
}

std::vector<FunctionId> table_functions(const Report& report, size_t ranked_count) {
  if (!report.header.base_title) return functions_by_cost(report, ranked_count);
  std::vector<RankKey> keys;
  for (const FunctionId id : report.profile.functions.ids()) {
    const Change& inclusive = report.changes().inclusive[id];
    if (inclusive.before != 0 || inclusive.after != 0 || report.changes().self[id].difference() != 0) {
      keys.push_back(rank_key(report, id, ranked_change(report, id).is_noise()));
    }
  }
  return rank(std::move(keys), ranked_count);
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
