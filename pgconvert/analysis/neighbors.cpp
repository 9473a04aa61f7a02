#include "pgconvert/analysis/neighbors.h"

#include <algorithm>

#include "base/flat_map.h"

namespace profgrind {

std::map<FunctionId, Neighbors> find_neighbors(const Report& report, std::span<const FunctionId> functions) {
  Table<FunctionId, uint8_t> is_wanted(report.profile.functions.size());
  for (const FunctionId function : functions) is_wanted[function] = 1;

  struct Call {
    OncePerStack once;
    int64_t cost = 0;
  };
  FlatMap<std::pair<FunctionId, FunctionId>, Call> calls;
  const FrameTree& tree = report.tree();
  for (const NodeId id : tree.nodes.ids()) {
    const FrameTree::Node& node = tree.nodes[id];
    if (node.parent == no_id<NodeId>) continue;
    const FunctionId caller = tree.function_of(node.parent);
    const FunctionId callee = tree.function_of(id);
    if (is_wanted[caller] == 0 && is_wanted[callee] == 0) continue;
    Call& call = calls[{caller, callee}];
    if (call.once.is_first(id, node.end)) call.cost += tree.inclusive(id, report.settings.value);
  }

  std::map<FunctionId, Neighbors> found;
  for (const auto& [ends, call] : calls) {
    const auto [caller, callee] = ends;
    if (call.cost == 0) continue;
    if (is_wanted[callee] != 0) found[callee].callers.push_back({caller, call.cost});
    if (is_wanted[caller] != 0) found[caller].callees.push_back({callee, call.cost});
  }
  const auto rank = [&](const Neighbor& neighbor) {
    return std::pair(-std::abs(neighbor.cost), std::string_view(report.names[neighbor.function]));
  };
  for (auto& [function, neighbors] : found) {
    std::ranges::sort(neighbors.callers, {}, rank);
    std::ranges::sort(neighbors.callees, {}, rank);
  }
  return found;
}

}  // namespace profgrind
