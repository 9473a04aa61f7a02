#include "pgconvert/analysis/call_tree.h"

#include <algorithm>

#include "base/flat_map.h"

namespace profgrind {

CallTree::CallTree(const Report& report, Direction direction)
    : names_(report.names),
      direction_(direction),
      paths_(report.profile),
      self_(paths_.sums(report.profile, report.settings.value)),
      totals_(direction == Direction::to_callees ? self_.size() : 0) {
  for (uint32_t index = totals_.size(); index-- > 1;) {
    const FunctionPathId id{index};
    PathTotals& path = totals_[id];
    path.inclusive += self_[id];
    path.weight += std::abs(self_[id]);
    if (path.weight == 0) continue;
    PathTotals& parent = totals_[paths_.paths[id].parent];
    parent.inclusive += path.inclusive;
    parent.weight += path.weight;
    path.next_sibling = std::exchange(parent.first_child, id);
  }
}

std::vector<CallTree::Branch> CallTree::roots() const {
  if (direction_ == Direction::to_callees) return callees_of(FunctionPaths::root);
  std::vector<Branch::Member> leaves;
  for (const FunctionPathId id : self_.ids()) {
    if (self_[id] != 0) leaves.push_back({id, id});
  }
  return group_by_function(leaves);
}

std::vector<CallTree::Branch> CallTree::children(const Branch& parent) const {
  if (direction_ == Direction::to_callees) return callees_of(parent.members.front().at);
  std::vector<Branch::Member> callers;
  for (const auto& [at, leaf] : parent.members) {
    if (paths_.paths[at].parent != FunctionPaths::root) callers.push_back({paths_.paths[at].parent, leaf});
  }
  return group_by_function(callers);
}

std::vector<CallTree::Branch> CallTree::callees_of(FunctionPathId parent) const {
  std::vector<Branch> branches;
  for (FunctionPathId id = totals_[parent].first_child; id != no_id<FunctionPathId>;
       id = totals_[id].next_sibling) {
    branches.push_back({.function = paths_.paths[id].function,
                        .cost = {self_[id], totals_[id].inclusive},
                        .weight = totals_[id].weight,
                        .has_children = totals_[id].first_child != no_id<FunctionPathId>,
                        .members = {{id, id}}});
  }
  sort(branches);
  return branches;
}

std::vector<CallTree::Branch> CallTree::group_by_function(const std::vector<Branch::Member>& members) const {
  std::vector<Branch> branches;
  FlatMap<FunctionId, size_t> indexes;
  for (const Branch::Member& member : members) {
    const FunctionPaths::Path& path = paths_.paths[member.at];
    const auto [found, is_new] = indexes.try_emplace(path.function, branches.size());
    Branch& branch = is_new ? branches.emplace_back(Branch{path.function}) : branches[found->second];
    branch.cost.inclusive += self_[member.leaf];
    branch.weight += std::abs(self_[member.leaf]);
    branch.has_children |= path.parent != FunctionPaths::root;
    branch.members.push_back(member);
  }
  sort(branches);
  return branches;
}

void CallTree::sort(std::vector<Branch>& branches) const {
  std::ranges::sort(branches, {}, [&](const Branch& branch) {
    return std::pair(-branch.weight, std::string_view(names_[branch.function]));
  });
}

}  // namespace profgrind
