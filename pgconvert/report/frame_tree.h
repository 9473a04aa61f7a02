// A symbolized profile's stacks as the reports see them: a tree of frames, inlined ones included, with costs.
#pragma once

#include "pgconvert/report/cost_table.h"
#include "profile/profile.h"

namespace profgrind {

enum class NodeId : uint32_t {};

// Of one value.
struct Cost {
  int64_t self = 0;
  int64_t inclusive = 0;
};

class FrameTree {
 public:
  struct Node {
    NodeId parent;  // no_id at a root; otherwise lower than this node's id
    FrameId frame;
    FunctionId function;
    uint8_t appearance = 0;  // 1 where the function first appears on the way from the root, 2, then always 3
    bool is_inlined = false;
  };

  explicit FrameTree(const Profile& profile);

  // Depth first, and without recursion: a stack can be thousands of frames deep.
  template <class Enter, class Leave>
  void walk(Enter enter, Leave leave) const {
    for (NodeId node = first_root_; node != no_id<NodeId>;) {
      enter(node);
      NodeId next = links_[node].first_child;
      for (; next == no_id<NodeId> && node != no_id<NodeId>; node = nodes[node].parent) {
        leave(node);
        next = links_[node].next_sibling;
      }
      node = next;
    }
  }

  // The costs of groups of frames, such as lines. `group_of` has no_id for a frame in none.
  template <class GroupId>
  Table<GroupId, Cost> costs_by(const Table<FrameId, GroupId>& group_of, size_t group_count,
                                size_t value) const {
    Table<GroupId, Cost> costs(group_count);
    Table<GroupId, uint32_t> on_stack(group_count);
    walk(
        [&](NodeId node) {
          const GroupId group = group_of[nodes[node].frame];
          if (group == no_id<GroupId>) return;
          costs[group].self += self[node][value];
          if (on_stack[group]++ == 0) costs[group].inclusive += inclusive[node][value];
        },
        [&](NodeId node) {
          if (const GroupId group = group_of[nodes[node].frame]; group != no_id<GroupId>) --on_stack[group];
        });
    return costs;
  }

  Cost cost_of(FunctionId function, size_t value) const {
    return {function_self[function][value], function_inclusive[function][value]};
  }
  bool is_hit(FunctionId function) const { return sample_count(function_inclusive[function]) != 0; }

  Table<NodeId, Node> nodes;
  Table<StackId, NodeId> node_of;
  CostTable<NodeId> self;
  CostTable<NodeId> inclusive;
  // A sample counts once towards a function's inclusive cost, however often its stack holds the function.
  CostTable<FunctionId> function_self;
  CostTable<FunctionId> function_inclusive;
  std::vector<int64_t> total;

 private:
  struct Links {
    NodeId first_child = no_id<NodeId>;
    NodeId next_sibling = no_id<NodeId>;
  };

  void add_nodes(const Profile& profile);
  void count_appearances(size_t function_count);

  Table<NodeId, Links> links_;
  NodeId first_root_ = no_id<NodeId>;
};

}  // namespace profgrind
