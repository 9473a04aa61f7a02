#include "pgconvert/analysis/frame_tree.h"

#include "model/limits.h"

namespace profgrind {

FrameTree::FrameTree(const Profile& profile)
    : frame_self(profile.value_types.size() + 1, profile.frames.size()),
      total(frame_self.width()),
      sums_(total.size(), 0),
      function_self_(total.size(), profile.functions.size()),
      function_inclusive_(total.size(), profile.functions.size()) {
  functions_.reserve(profile.frames.size());
  for (const Frame& frame : profile.frames) functions_.add(frame.function);
  add_nodes(profile);
  add_costs(profile);
}

void FrameTree::add_nodes(const Profile& profile) {
  // All frames in one array, outermost first, which stays in the cache.
  std::vector<FrameId> frames;
  Table<LocationId, std::pair<uint32_t, uint32_t>> spans;
  for (const Location& location : profile.code.locations) {
    spans.add({frames.size(), location.frames.size()});
    frames.insert(frames.end(), location.frames.rbegin(), location.frames.rend());
  }

  // First each stack's number of nodes, with those of its subtree; then where its next child goes.
  struct Room {
    uint32_t number : 31;
    bool is_sampled : 1;
  };
  constexpr uint32_t low_bits = 0x7fffffff;
  Table<StackId, Room> rooms(profile.code.stacks.size());
  for (const Row& sample : profile.rows) rooms[sample.stack].is_sampled = true;
  uint64_t count = 0;
  for (uint32_t index = rooms.size(); index-- > 0;) {
    const StackNode& stack = profile.code.stacks[StackId{index}];
    Room& room = rooms[StackId{index}];
    if (!room.is_sampled) continue;
    count += spans[stack.location].second;
    room = {(room.number + spans[stack.location].second) & low_bits, true};
    if (stack.parent != no_id<StackId>) {
      rooms[stack.parent] = {(uint32_t{rooms[stack.parent].number} + room.number) & low_bits, true};
    }
  }
  check_limit(count, most_frames, "frames");

  nodes.resize(count);
  node_of.resize(rooms.size(), no_id<NodeId>);
  Room roots{};
  for (const StackId id : rooms.ids()) {
    if (!rooms[id].is_sampled) continue;
    const StackNode& stack = profile.code.stacks[id];
    Room& above = stack.parent == no_id<StackId> ? roots : rooms[stack.parent];
    NodeId parent = stack.parent == no_id<StackId> ? no_id<NodeId> : node_of[stack.parent];
    uint32_t next = above.number;
    above.number = (next + rooms[id].number) & low_bits;
    const auto [first, size] = spans[stack.location];
    for (uint32_t i = 0; i < size; ++i) {
      nodes[NodeId{next}] = {parent, NodeId{above.number}, index_of(frames[first + i]) & low_bits, i != 0};
      parent = NodeId{next++};
    }
    node_of[id] = parent;
    rooms[id].number = next & low_bits;
  }
}

void FrameTree::add_costs(const Profile& profile) {
  rows_.resize(nodes.size() + 1);
  for (const Row& sample : profile.rows) rows_[node_of[sample.stack]] = RowId{1};
  uint32_t row_count = 0;
  for (RowId& row : rows_) row_count += index_of(std::exchange(row, RowId{row_count}));
  sums_.resize(row_count + 1);

  std::vector<size_t> counts;
  for (const char* name : {"samples", "samples_after", "samples_before"}) {
    if (const std::optional<size_t> column = profile.find_value(name)) counts.push_back(*column);
  }
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    const std::span<const int64_t> values = profile.values_of(i);
    int64_t weight = 1;
    for (const size_t column : counts) weight = std::max(weight, std::abs(values[column]));
    const NodeId node = node_of[profile.rows[i].stack];
    sums_.add(RowId{index_of(rows_[node]) + 1}, values, weight);
    frame_self.add(nodes[node].frame(), values, weight);
  }
  for (uint32_t row = 0; row < row_count; ++row) sums_.add(RowId{row + 1}, sums_[RowId{row}]);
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
