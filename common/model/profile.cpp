#include "model/profile.h"

#include <algorithm>

#include "base/error.h"
#include "base/flat_map.h"
#include "base/text.h"

namespace profgrind {
namespace {

[[noreturn]] void fail_to_add(const ValueType& type) {
  throw Error("the values of {} add up to more than 64 bits hold", type.name);
}

}  // namespace

std::optional<size_t> Profile::find_value(std::string_view name) const {
  const auto found = std::ranges::find(value_types, name, &ValueType::name);
  return found == value_types.end() ? std::nullopt : std::optional<size_t>(found - value_types.begin());
}

std::optional<size_t> Profile::find_value(ValueRole role) const {
  const auto found = std::ranges::find(value_types, role, &ValueType::role);
  return found == value_types.end() ? std::nullopt : std::optional<size_t>(found - value_types.begin());
}

void Profile::add_values(size_t sample, std::span<const int64_t> more) {
  const std::span<int64_t> sums = values_of(sample);
  for (size_t i = 0; i < sums.size(); ++i) {
    if (__builtin_add_overflow(sums[i], more[i], &sums[i])) fail_to_add(value_types[i]);
  }
}

Table<LocationId, uint8_t> Profile::sampled_locations() const {
  Table<StackId, uint8_t> sides(code.stacks.size());
  for (const Row& sample : rows) sides[sample.stack] |= sample.is_base ? base_side : input_side;
  Table<LocationId, uint8_t> flags(code.locations.size());
  for (uint32_t index = code.stacks.size(); index-- > 0;) {
    const uint8_t side = sides[StackId{index}];
    if (side == 0) continue;
    const StackNode& node = code.stacks[StackId{index}];
    flags[node.location] |= side;
    if (node.parent != no_id<StackId>) sides[node.parent] |= side;
  }
  return flags;
}

Table<FrameId, uint8_t> Profile::sampled_frames() const {
  const Table<LocationId, uint8_t> is_sampled = sampled_locations();
  Table<FrameId, uint8_t> flags(frames.size());
  for (const LocationId id : code.locations.ids()) {
    for (const FrameId frame : frames_at(id)) flags[frame] |= is_sampled[id];
  }
  return flags;
}

void Profile::check_sums() const {
  const size_t width = value_types.size();
  for (size_t column = 0; column < width; ++column) {
    auto sum = static_cast<int64_t>(rows.size());  // a row counts as at least one sample
    for (size_t i = column; i < values.size(); i += width) {
      if (values[i] == INT64_MIN || __builtin_add_overflow(sum, std::abs(values[i]), &sum)) {
        fail_to_add(value_types[column]);
      }
    }
  }
}

}  // namespace profgrind
