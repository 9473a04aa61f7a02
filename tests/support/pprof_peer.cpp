#include "tests/support/pprof_peer.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace profgrind::testing {
namespace {

FunctionCosts without_zeros(FunctionCosts costs) {
  std::erase_if(costs, [](const auto& entry) { return entry.second.first == 0 && entry.second.second == 0; });
  return costs;
}

}  // namespace

FunctionCosts pprof_top(const Workspace& workspace, const std::string& arguments) {
  const bool is_space =
      workspace.check("HOME=$PWD go tool pprof -top -symbolize=none -nodecount=1 " + arguments)
          .find("B total") != std::string::npos;
  const std::string table = workspace.check(
      "HOME=$PWD go tool pprof -top -symbolize=none -nodecount=9999999 -nodefraction=0 -unit=" +
      std::string(is_space ? "B " : "ns ") + arguments + " | sed '1,/flat%/d'");
  FunctionCosts costs;
  for (const std::string& text : lines_of(table)) {
    std::string_view line = text;
    std::array<std::string, 5> columns;
    for (std::string& column : columns) column = take_word(line);
    std::string name(trim(line));
    for (const std::string_view mark : {" (inline)", " (partial-inline)"}) {
      if (name.ends_with(mark)) name.erase(name.size() - mark.size());
    }
    std::ranges::replace(name, ';', ',');
    auto& [self, inclusive] = costs[name == "<unknown>" ? "[unknown]" : name];
    self += std::stoll(columns[0]);
    inclusive += std::stoll(columns[3]);
  }
  return without_zeros(costs);
}

FunctionCosts costs_of(const Stacks& stacks) {
  FunctionCosts costs;
  for (const auto& [name, cost] : stacks.self_costs()) costs[name].first = cost;
  for (const auto& [name, cost] : stacks.inclusive_costs()) costs[name].second = cost;
  return without_zeros(costs);
}

}  // namespace profgrind::testing
