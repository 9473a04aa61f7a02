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

std::string Recording::event_names() const {
  std::vector<std::string> names;
  for (const Event& event : events) {
    if (!event.is_wait()) names.push_back(event.name);
  }
  return list_in_words(names);
}

std::optional<size_t> Profile::find_value(std::string_view name) const {
  const auto found = std::ranges::find(value_types, name, &ValueType::name);
  return found == value_types.end() ? std::nullopt : std::optional<size_t>(found - value_types.begin());
}

void Profile::set_events(std::vector<Event> events) {
  if (events.size() > most_events) {
    throw Error("{} events are more than the limit of {}", events.size(), most_events);
  }
  value_types.clear();
  for (const Event& event : events) value_types.push_back(event.value);
  if (std::ranges::any_of(events, &Event::is_wait)) value_types.push_back({"wall", "nanoseconds"});
  value_types.push_back({"samples", "count"});
  recording.events = std::move(events);
}

void Profile::add_recorded_sample(const Sample& sample, int64_t period, int64_t count) {
  samples.push_back(sample);
  const size_t event_count = recording.events.size();
  for (size_t i = 0; i < event_count; ++i) values.push_back(i == sample.event ? period : 0);
  if (value_types.size() == event_count + 1) return values.push_back(count);

  const Event& event = recording.events[sample.event];
  values.push_back(event.is_wait() || event.value.name == "cpu" ? period : 0);
  values.push_back(event.is_wait() ? 0 : count);
}

void Profile::add_values(size_t sample, std::span<const int64_t> more) {
  const std::span<int64_t> sums = values_of(sample);
  for (size_t i = 0; i < sums.size(); ++i) {
    if (__builtin_add_overflow(sums[i], more[i], &sums[i])) fail_to_add(value_types[i]);
  }
}

Table<LocationId, uint8_t> Profile::sampled_locations() const {
  Table<StackId, uint8_t> sides(stacks.size());
  for (const Sample& sample : samples) sides[sample.stack] |= sample.is_base ? base_side : input_side;
  Table<LocationId, uint8_t> flags(locations.size());
  for (uint32_t index = stacks.size(); index-- > 0;) {
    const uint8_t side = sides[StackId{index}];
    if (side == 0) continue;
    const StackNode& node = stacks[StackId{index}];
    flags[node.location] |= side;
    if (node.parent != no_id<StackId>) sides[node.parent] |= side;
  }
  return flags;
}

Table<FrameId, uint8_t> Profile::sampled_frames() const {
  const Table<LocationId, uint8_t> is_sampled = sampled_locations();
  Table<FrameId, uint8_t> flags(frames.size());
  for (const LocationId id : locations.ids()) {
    for (const FrameId frame : locations[id].frames) flags[frame] |= is_sampled[id];
  }
  return flags;
}

void Profile::name_processes() {
  FlatMap<uint32_t, std::string> names;
  for (Thread& thread : threads) {
    if (thread.tid == thread.pid) names[thread.pid] = thread.name;
    thread.process_name = names[thread.pid];
  }
}

void Profile::check_sums() const {
  const size_t width = value_types.size();
  for (size_t column = 0; column < width; ++column) {
    auto sum = static_cast<int64_t>(samples.size());  // a row counts as at least one sample
    for (size_t i = column; i < values.size(); i += width) {
      if (values[i] == INT64_MIN || __builtin_add_overflow(sum, std::abs(values[i]), &sum)) {
        fail_to_add(value_types[column]);
      }
    }
  }
}

}  // namespace profgrind
