#include "pgconvert/report/frame_tree.h"

namespace profgrind {
namespace {

using Nodes = Table<NodeId, FrameTree::Node>;

// Returns the node of each stack.
Table<StackId, NodeId> add_nodes(const Profile& profile, TreeShape shape, Nodes& nodes) {
  Table<StackId, NodeId> node_of;
  node_of.reserve(profile.stacks.size());
  nodes.reserve(profile.stacks.size());
  for (const StackNode& stack : profile.stacks) {
    const Location& location = profile.locations[stack.location];
    NodeId node = no_id<NodeId>;
    if (stack.parent != no_id<StackId> && !shape.is_flat) {
      node = node_of[stack.parent];
      // The compiler split the rest of a function off as `f.part`. Its call is none of the source's, unless
      // it comes from that part itself.
      const Location& caller = profile.locations[profile.stacks[stack.parent].location];
      const bool enters_part = location.in_part && (!caller.in_part || caller.frames.size() > 1);
      if ((enters_part || shape.merges_self_calls) &&
          nodes[node].function == profile.frames[location.frames.back()].function) {
        node = nodes[node].parent;
      }
    }
    for (size_t i = shape.is_flat ? 1 : location.frames.size(); i-- > 0;) {
      node = nodes.add({node, location.frames[i], profile.frames[location.frames[i]].function});
    }
    node_of.add(node);
  }
  return node_of;
}

// Depth first, without recursion: a stack can be thousands of frames deep.
void count_appearances(Nodes& nodes, size_t function_count) {
  Table<NodeId, NodeId> first_child(nodes.size(), no_id<NodeId>);
  Table<NodeId, NodeId> next_sibling(nodes.size(), no_id<NodeId>);
  NodeId node = no_id<NodeId>;
  for (const NodeId id : nodes.ids()) {
    next_sibling[id] =
        std::exchange(nodes[id].parent == no_id<NodeId> ? node : first_child[nodes[id].parent], id);
  }
  Table<FunctionId, uint32_t> on_stack(function_count);
  while (node != no_id<NodeId>) {
    nodes[node].appearance = ++on_stack[nodes[node].function];
    NodeId next = first_child[node];
    for (; next == no_id<NodeId> && node != no_id<NodeId>; node = nodes[node].parent) {
      --on_stack[nodes[node].function];
      next = next_sibling[node];
    }
    node = next;
  }
}

}  // namespace

FrameTree::FrameTree(const Profile& profile, TreeShape shape)
    : is_flat(shape.is_flat),
      self(profile.value_types.size() + 1, 0),
      inclusive(self),
      function_self(self.width(), profile.functions.size()),
      function_inclusive(function_self),
      total(self.width()) {
  const Table<StackId, NodeId> node_of = add_nodes(profile, shape, nodes);
  count_appearances(nodes, profile.functions.size());

  self.resize(nodes.size());
  const std::optional<size_t> count = profile.find_value("samples");
  for (size_t i = 0; i < profile.samples.size(); ++i) {
    const std::span<const int64_t> values = profile.values_of(i);
    self.add(node_of[profile.samples[i].stack], values,
             count ? std::max<int64_t>(std::abs(values[*count]), 1) : 1);
  }
  inclusive = self;
  for (uint32_t index = nodes.size(); index-- > 0;) {
    const NodeId id{index};
    const Node& node = nodes[id];
    function_self.add(node.function, self[id]);
    if (node.appearance == 1) function_inclusive.add(node.function, inclusive[id]);
    if (node.parent != no_id<NodeId>) inclusive.add(node.parent, inclusive[id]);
    for (size_t i = 0; i < total.size(); ++i) total[i] += self[id][i];
  }
}

}  // namespace profgrind
