#include "perf/event_names.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <array>

namespace profgrind {
namespace {

// In the order of their numbers.
constexpr std::array hardware_names{
    "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
    "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"};
constexpr std::array software_names{"cpu-clock",        "task-clock",       "page-faults",
                                    "context-switches", "cpu-migrations",   "minor-faults",
                                    "major-faults",     "alignment-faults", "emulation-faults"};
constexpr std::array cache_names{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
constexpr std::array<std::array<const char*, 2>, 3> access_names{
    {{"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> aliases{
    {{"cpu-cycles", "cycles"},
     {"branch-instructions", "branches"},
     {"faults", "page-faults"},
     {"cs", "context-switches"},
     {"migrations", "cpu-migrations"}}};

std::vector<EventCode> common_codes() {
  std::vector<EventCode> codes;
  for (uint64_t i = 0; i < hardware_names.size(); ++i) codes.push_back({PERF_TYPE_HARDWARE, i});
  for (uint64_t i = 0; i < software_names.size(); ++i) codes.push_back({PERF_TYPE_SOFTWARE, i});
  return codes;
}

}  // namespace

std::optional<EventCode> find_event(std::string_view name) {
  for (const auto& [alias, meaning] : aliases) {
    if (name == alias) name = meaning;
  }
  std::vector<EventCode> codes = common_codes();
  for (uint64_t cache = 0; cache < cache_names.size(); ++cache) {
    for (uint64_t access = 0; access < 2 * access_names.size(); ++access) {
      codes.push_back({PERF_TYPE_HW_CACHE, cache | access / 2 << 8 | access % 2 << 16});
    }
  }
  const auto found = std::ranges::find(codes, name, name_of_event);
  return found == codes.end() ? std::nullopt : std::optional(*found);
}

std::string name_of_event(EventCode code) {
  const uint64_t number = code.config & UINT32_MAX;  // the upper 32 bits select the core type
  if (code.type == PERF_TYPE_HARDWARE && number < hardware_names.size()) return hardware_names[number];
  if (code.type == PERF_TYPE_SOFTWARE && number < software_names.size()) return software_names[number];
  const auto [cache, access, result] = std::array{number & 0xff, number >> 8 & 0xff, number >> 16};
  if (code.type != PERF_TYPE_HW_CACHE || cache >= cache_names.size() || access >= access_names.size() ||
      result > 1) {
    return "";
  }
  return fmt::format("{}-{}", cache_names[cache], access_names[access][result]);
}

std::vector<std::string> common_event_names() {
  std::vector<std::string> names;
  for (const EventCode code : common_codes()) names.push_back(name_of_event(code));
  return names;
}

bool EventCode::is_clock() const {
  return type == PERF_TYPE_SOFTWARE && config <= PERF_COUNT_SW_TASK_CLOCK;
}

void add_event(std::vector<Event>& events, std::string name, EventCode code) {
  if (code.is_clock() && std::ranges::none_of(events, [](const Event& event) {
        return event.value.role == ValueRole::cpu_time;
      })) {
    return events.push_back({std::move(name), value_type_of(ValueRole::cpu_time)});
  }
  const auto is_taken = [&](const std::string& value) {
    return value.empty() || value_type_named(value, "").role != ValueRole::other ||
           std::ranges::any_of(events, [&](const Event& event) { return event.value.name == value; });
  };
  std::string value = code.is_clock() || is_taken(name_of_event(code)) ? name : name_of_event(code);
  for (int number = 2; is_taken(value); ++number) value = fmt::format("{}-{}", name, number);
  const char* unit = code.is_clock() || name == off_cpu_event_name ? "nanoseconds" : "count";
  events.push_back({std::move(name), {std::move(value), unit}});
}

}  // namespace profgrind
