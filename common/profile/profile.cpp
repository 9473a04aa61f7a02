#include "profile/profile.h"

#include <algorithm>

#include "base/error.h"
#include "base/flat_map.h"
#include "base/text.h"

namespace profgrind {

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
  if (events.size() > most_events)
    throw Error("{} events are more than the limit of {}", events.size(), most_events);
  value_types.clear();
  for (const Event& event : events) value_types.push_back(event.value);
  if (std::ranges::any_of(events, &Event::is_wait)) value_types.push_back({"wall", "nanoseconds"});
  value_types.push_back({"samples", "count"});
  recording.events = std::move(events);
}

void Profile::add_recorded_sample(const Sample& sample, int64_t period) {
  samples.push_back(sample);
  for (size_t i = value_types.size(); i > 0; --i) values.push_back(0);
  add_to_row(samples.size() - 1, period);
}

void Profile::add_to_row(size_t row, int64_t period) {
  const std::span<int64_t> sums = values_of(row);
  const size_t event_count = recording.events.size();
  const uint8_t index = samples[row].event;
  const bool has_wall = sums.size() == event_count + 2;
  const bool is_wait = has_wall && recording.events[index].is_wait();
  if (index < event_count) sums[index] += period;
  if (is_wait || (has_wall && recording.events[index].value.name == "cpu")) sums[event_count] += period;
  if (!is_wait) ++sums.back();
}

Table<LocationId, uint8_t> Profile::sampled_locations() const {
  Table<StackId, uint8_t> is_sampled(stacks.size());
  for (const Sample& sample : samples) is_sampled[sample.stack] = 1;
  Table<LocationId, uint8_t> flags(locations.size());
  for (uint32_t index = stacks.size(); index-- > 0;) {
    if (is_sampled[StackId{index}] == 0) continue;
    const StackNode& node = stacks[StackId{index}];
    flags[node.location] = 1;
    if (node.parent != no_id<StackId>) is_sampled[node.parent] = 1;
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
        throw Error("the values of {} add up to more than 64 bits hold", value_types[column].name);
      }
    }
  }
}

}  // namespace profgrind
