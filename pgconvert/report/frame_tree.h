// A symbolized profile's stacks as the reports see them: a tree of frames, inlined ones included, with costs.
#pragma once

#include "pgconvert/report/cost_table.h"
#include "profile/profile.h"

namespace profgrind {

enum class NodeId : uint32_t {};

struct TreeShape {
  bool is_flat = false;            // only the sampled frames, each one a root
  bool merges_self_calls = false;  // for objects: a call within one is no recursion
};

struct FrameTree {
  struct Node {
    NodeId parent;  // no_id at a root; otherwise lower than this node's id
    FrameId frame;
    FunctionId function;
    uint32_t appearance = 0;  // 1 where the function first appears on the way from the root, then 2...
  };

  FrameTree(const Profile& profile, TreeShape shape);

  bool is_flat;
  Table<NodeId, Node> nodes;
  CostTable<NodeId> self;
  CostTable<NodeId> inclusive;
  // A sample counts once towards a function's inclusive cost, however often its stack holds the function.
  CostTable<FunctionId> function_self;
  CostTable<FunctionId> function_inclusive;
  std::vector<int64_t> total;
};

}  // namespace profgrind
