#include "pgconvert/analysis/frame_tree.h"

#include "model/limits.h"
#include "pgconvert/analysis/preorder.h"

namespace profgrind {

FrameTree::FrameTree(const Profile& profile)
    : frame_self(profile.value_types.size() + 1, profile.frames.size()),
      total(frame_self.width()),
      prefix_sums_(total.size(), 0),
      function_self_(total.size(), profile.functions.size()),
      function_inclusive_(total.size(), profile.functions.size()) {
  functions_.reserve(profile.frames.size());
  for (const Frame& frame : profile.frames) functions_.add(frame.function);
  add_nodes(profile);
  add_costs(profile);
}

void FrameTree::add_nodes(const Profile& profile) {
  // The frames of all locations, outermost first, in one array that fits in the CPU cache.
  std::vector<FrameId> frames;
  Table<LocationId, std::pair<uint32_t, uint32_t>> spans;
  for (const SymbolizedLocation& location : profile.symbolized) {
    spans.add({frames.size(), location.frames.size()});
    frames.insert(frames.end(), location.frames.rbegin(), location.frames.rend());
  }

  const Table<StackId, StackNode>& stacks = profile.code.stacks;
  Table<StackId, uint32_t> has_rows(stacks.size());
  for (const Row& row : profile.rows) has_rows[row.stack] = 1;
  Preorder order(
      std::move(has_rows), [&](StackId id) { return stacks[id].parent; },
      [&](StackId id) { return spans[stacks[id].location].second; });
  check_limit(order.size(), most_frames, "frames");

  nodes.resize(order.size());
  node_of.resize(stacks.size(), no_id<NodeId>);
  order.assign([&](StackId id, uint32_t next, uint32_t end) {
    constexpr uint32_t frame_index_bits = 0x7fffffff;
    NodeId parent = stacks[id].parent == no_id<StackId> ? no_id<NodeId> : node_of[stacks[id].parent];
    const auto [first, size] = spans[stacks[id].location];
    for (uint32_t i = 0; i < size; ++i) {
      nodes[NodeId{next}] = {parent, NodeId{end}, index_of(frames[first + i]) & frame_index_bits, i != 0};
      parent = NodeId{next++};
    }
    node_of[id] = parent;
  });
}

void FrameTree::add_costs(const Profile& profile) {
  prefix_of_.resize(nodes.size() + 1);
  for (const Row& sample : profile.rows) prefix_of_[node_of[sample.stack]] = PrefixId{1};
  uint32_t prefix_count = 0;
  for (PrefixId& prefix : prefix_of_) prefix_count += index_of(std::exchange(prefix, PrefixId{prefix_count}));
  prefix_sums_.resize(prefix_count + 1);

  std::vector<size_t> counts;
  for (size_t i = 0; i < profile.value_types.size(); ++i) {
    const ValueType& type = profile.value_types[i];
    if (type.role == ValueRole::sample_count && type.part != ValuePart::increase) counts.push_back(i);
  }
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    const std::span<const int64_t> values = profile.values_of(i);
    int64_t weight = 1;
    for (const size_t column : counts) weight = std::max(weight, std::abs(values[column]));
    const NodeId node = node_of[profile.rows[i].stack];
    prefix_sums_.add(PrefixId{index_of(prefix_of_[node]) + 1}, values, weight);
    frame_self.add(nodes[node].frame(), values, weight);
  }
  for (uint32_t i = 0; i < prefix_count; ++i) prefix_sums_.add(PrefixId{i + 1}, prefix_sums_[PrefixId{i}]);
  for (const FrameId frame : functions_.ids()) {
    function_self_.add(functions_[frame], frame_self[frame]);
    for (size_t i = 0; i < total.size(); ++i) total[i] += frame_self[frame][i];
  }
  Table<FunctionId, OncePerStack> once(profile.functions.size());
  for (const NodeId id : nodes.ids()) {
    const FunctionId function = function_of(id);
    if (once[function].is_first(id, nodes[id].end)) add_inclusive(id, function_inclusive_, function);
  }
}

}  // namespace profgrind
