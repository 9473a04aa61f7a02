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
// Those of the processor and the kernel, without the many cache events.
std::vector<std::string> common_event_names();

// Appends the event, with a name for its value that none of the others has. The first clock's is `cpu`.
void add_event(std::vector<Event>& events, std::string name, EventCode code);

}  // namespace profgrind
