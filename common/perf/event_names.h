// perf's names for its generic events, which have the same numbers on every processor.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/recording.h"

namespace profgrind {

struct EventCode {
  uint32_t type = 0;
  uint64_t config = 0;

  bool is_clock() const;
  bool operator==(const EventCode&) const = default;
};

// What `perf record --off-cpu` calls its event.
inline constexpr std::string_view off_cpu_event_name = "offcpu-time";

std::optional<EventCode> find_event(std::string_view name);
// Empty for an event without a generic name.
std::string name_of_event(EventCode code);
// The names of the hardware and software events, without the many cache events.
std::vector<std::string> common_event_names();

// Appends the event, and gives its value a name that is unique among the events. The value of the first clock
// event is called `cpu`.
void add_event(std::vector<Event>& events, std::string name, EventCode code);

}  // namespace profgrind
