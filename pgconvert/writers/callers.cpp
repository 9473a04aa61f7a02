// Writes the callers and callees of chosen functions.
#include "pgconvert/analysis/neighbors.h"
#include "pgconvert/analysis/ranking.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {

std::vector<TextLine> caller_lines(const Report& report, std::span<const FunctionId> functions) {
  const ValueText text(report);
  const size_t indent = text.headings().size();
  std::vector<TextLine> lines;
  const auto add_list = [&](const char* title, const std::vector<Neighbor>& neighbors) {
    if (!neighbors.empty()) lines.push_back({text.cells({}), title, Emphasis::faint});
    for (const auto& [function, cost] : neighbors) {
      lines.push_back(text.line({0, cost}, "  " + fitted_name(report, function, indent + 2), function));
    }
  };
  std::map<FunctionId, Neighbors> neighbors = find_neighbors(report, functions);
  for (const FunctionId id : functions) {
    lines.insert(lines.end(), {{}, {text.headings(), "function", Emphasis::heading}});
    lines.push_back(
        text.line(report.tree().cost_of(id, report.settings.value), fitted_name(report, id, indent), id));
    add_list("called by:", neighbors[id].callers);
    add_list("calls:", neighbors[id].callees);
  }
  return lines;
}

std::string write_callers(const Report& report) {
  return print_report(report, caller_lines(report, listed_functions(report)));
}

}  // namespace profgrind
