#include "model/recording.h"

#include <algorithm>

#include "base/text.h"

namespace profgrind {

std::string_view name_of(FileFormat format) {
  constexpr std::array names{"pgdata",     "perf.data", "perfgrind",   "pprof",
                             "gperftools", "folded",    "perf script", "jemalloc"};
  return names.at(static_cast<size_t>(format));
}

std::string_view name_of(UnwindMethod method) {
  constexpr std::array names{"", "none", "dwarf", "fp"};
  return names.at(static_cast<size_t>(method));
}

std::string RecordingInfo::event_names() const {
  std::vector<std::string> names;
  for (const Event& event : events) {
    if (!event.is_wait() && event.value.role != ValueRole::wait_count) names.push_back(event.name);
  }
  return list_in_words(names);
}

void RecordingInfo::add_wait_events() {
  events.push_back({"off-cpu", value_type_of(ValueRole::wait_time)});
  events.push_back({"waits", value_type_of(ValueRole::wait_count)});
}

std::optional<uint8_t> RecordingInfo::find_event(ValueRole role) const {
  const auto found = std::ranges::find(events, role, [](const Event& event) { return event.value.role; });
  return found == events.end() ? std::nullopt : std::optional<uint8_t>(found - events.begin());
}

RecordingStats& RecordingStats::operator+=(const RecordingStats& other) {
  for (const auto field : stats_fields) this->*field += other.*field;
  for (const Limit& limit : other.limits) {
    auto same = std::ranges::find_if(
        limits, [&](const Limit& own) { return own.kind == limit.kind && own.event == limit.event; });
    if (same == limits.end()) {
      limits.push_back(limit);
    } else if (limit.kind != Limit::Kind::rate_capped) {
      same->amount += limit.amount;
      same->total += limit.total;
    }
  }
  return *this;
}

}  // namespace profgrind
