#include "pgconvert/report/frame_tree.h"

namespace profgrind {

FrameTree::FrameTree(const Profile& profile)
    : self(profile.value_types.size() + 1, 0),
      inclusive(self),
      function_self(self.width(), profile.functions.size()),
      function_inclusive(function_self),
      total(self.width()) {
  add_nodes(profile);
  count_appearances(profile.functions.size());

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

void FrameTree::add_nodes(const Profile& profile) {
  size_t count = 0;
  for (const StackNode& stack : profile.stacks) count += profile.locations[stack.location].frames.size();
  node_of.reserve(profile.stacks.size());
  nodes.reserve(count);
  links_.reserve(count);
  for (const StackNode& stack : profile.stacks) {
    const std::vector<FrameId>& frames = profile.locations[stack.location].frames;
    NodeId node = stack.parent == no_id<StackId> ? no_id<NodeId> : node_of[stack.parent];
    for (size_t i = frames.size(); i-- > 0;) {
      NodeId& eldest = node == no_id<NodeId> ? first_root_ : links_[node].first_child;
      node = nodes.add({node, frames[i], profile.frames[frames[i]].function, 0, i + 1 != frames.size()});
      links_.add({no_id<NodeId>, std::exchange(eldest, node)});
    }
    node_of.add(node);
  }
}

void FrameTree::count_appearances(size_t function_count) {
  Table<FunctionId, uint32_t> on_stack(function_count);
  walk(
      [&](NodeId id) {
        nodes[id].appearance = static_cast<uint8_t>(std::min(++on_stack[nodes[id].function], 3U));
      },
      [&](NodeId id) { --on_stack[nodes[id].function]; });
}

}  // namespace profgrind
