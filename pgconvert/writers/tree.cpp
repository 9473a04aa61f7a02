// Writes the call tree as indented text.
#include <cmath>

#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/tree_layout.h"

namespace profgrind {

std::string write_tree(const Report& report) {
  // With --inverted, the profile's stacks are reversed already.
  const CallTree tree(report, CallTree::Direction::to_callees);
  const TreeLayout layout(report, report.settings.is_inverted);
  struct Level {
    std::vector<CallTree::Branch> branches;
    size_t next = 0;
  };
  std::vector<Level> levels{{tree.roots()}};
  double least_weight = 0;
  for (const CallTree::Branch& root : levels.front().branches) {
    least_weight += report.settings.least_node_share * static_cast<double>(root.weight);
  }

  std::vector<TextLine> lines{{}, layout.heading()};
  bool has_left_out = false;
  while (!levels.empty()) {
    const std::span<const CallTree::Branch> rest =
        std::span(levels.back().branches).subspan(levels.back().next++);
    const size_t depth = levels.size() - 1;
    if (!rest.empty() && static_cast<double>(rest.front().weight) >= least_weight) {
      lines.push_back(layout.row(rest.front(), depth));
      levels.push_back({tree.children(rest.front())});
      continue;
    }
    int64_t cost = 0;
    for (const CallTree::Branch& branch : rest) cost += branch.cost.inclusive;
    if (!rest.empty()) lines.push_back(layout.summary(rest.size(), cost, depth));
    has_left_out |= !rest.empty();
    levels.pop_back();
  }
  if (has_left_out) lines.push_back({"", "(--min-node 0 shows all)", Emphasis::faint});
  return print_report(report, lines);
}

}  // namespace profgrind
