// A symbolized profile's stacks as the reports see them: a tree of frames, inlined ones included, with costs.
#pragma once

#include "model/profile.h"
#include "pgconvert/analysis/cost_table.h"

namespace profgrind {

enum class NodeId : uint32_t {};

// The cost of a function, line or instruction in one value type.
struct Cost {
  int64_t self = 0;
  int64_t inclusive = 0;
};

// Counts a sample once towards something that its stack may hold several times.
class OncePerStack {
 public:
  // Must be called for the nodes in preorder. Returns false for the descendants of a node for which it
  // returned true.
  bool is_first(NodeId node, NodeId subtree_end) {
    if (node < counted_until_) return false;
    counted_until_ = subtree_end;
    return true;
  }

 private:
  NodeId counted_until_{};
};

// Nodes are numbered in preorder, so that nothing needs recursion, and memory is read in order.
class FrameTree {
 public:
  struct Node {
    NodeId parent;  // no_id at a root
    NodeId end;     // the first node after its subtree
    uint32_t frame_index : 31;
    bool is_inlined : 1;

    FrameId frame() const { return FrameId{frame_index}; }
  };

  // Leaves out the stacks that have no samples.
  explicit FrameTree(const Profile& profile);

  FunctionId function_of(NodeId node) const { return functions_[nodes[node].frame()]; }
  int64_t inclusive(NodeId node, size_t value) const {
    return prefix_sums_[prefix_of_[nodes[node].end]][value] - prefix_sums_[prefix_of_[node]][value];
  }
  template <class Id>
  void add_inclusive(NodeId node, CostTable<Id>& table, Id id) const {
    table.add_difference(id, prefix_sums_[prefix_of_[nodes[node].end]], prefix_sums_[prefix_of_[node]]);
  }
  Cost cost_of(FunctionId function, size_t value) const {
    return {function_self_[function][value], function_inclusive_[function][value]};
  }

  // The costs of groups of frames, such as lines. `group_of` has no_id for a frame that is in no group.
  template <class GroupId>
  Table<GroupId, Cost> costs_by(const Table<FrameId, GroupId>& group_of, size_t group_count,
                                size_t value) const {
    Table<GroupId, Cost> costs(group_count);
    Table<GroupId, OncePerStack> once(group_count);
    for (const FrameId frame : group_of.ids()) {
      if (group_of[frame] != no_id<GroupId>) costs[group_of[frame]].self += frame_self[frame][value];
    }
    for (const NodeId id : nodes.ids()) {
      const GroupId group = group_of[nodes[id].frame()];
      if (group != no_id<GroupId> && once[group].is_first(id, nodes[id].end)) {
        costs[group].inclusive += inclusive(id, value);
      }
    }
    return costs;
  }

  Table<NodeId, Node> nodes;
  Table<StackId, NodeId> node_of;
  CostTable<FrameId> frame_self;
  std::vector<int64_t> total;

 private:
  void add_nodes(const Profile& profile);
  void add_costs(const Profile& profile);

  enum class PrefixId : uint32_t {};

  // For each node, the sum of the self costs of all nodes before it. A subtree's cost is the difference of
  // two
  // such sums. Most nodes have no self cost, and share their sum with the next.
  Table<NodeId, PrefixId> prefix_of_;
  CostTable<PrefixId> prefix_sums_;
  Table<FrameId, FunctionId> functions_;
  CostTable<FunctionId> function_self_;
  CostTable<FunctionId> function_inclusive_;
};

}  // namespace profgrind
