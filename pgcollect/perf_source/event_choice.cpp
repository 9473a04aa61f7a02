#include "pgcollect/perf_source/event_choice.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

namespace profgrind {
namespace {

// A list such as 0-3,8.
std::vector<int> read_cpu_list(const std::string& path) {
  const std::string list = try_read_file(path).value_or("");
  std::vector<int> cpus;
  for (std::string_view rest = trim(list); !rest.empty();) {
    std::string_view range = take_until(rest, ',');
    const uint64_t first = parse_number(take_until(range, '-')).value_or(0);
    for (uint64_t cpu = first; cpu <= parse_number(range).value_or(first); ++cpu) {
      cpus.push_back(static_cast<int>(cpu));
    }
  }
  return cpus;
}

}  // namespace

bool SampledEvent::is_hardware() const {
  return code.type != PERF_TYPE_SOFTWARE;
}

// The kernel's frequency mode is never used. It starts each thread on each CPU at a period of 1 and then
// searches, which skews the counts of samples, and with bursty events it overshoots by a factor of about 40.
// The period comes from how often the event occurs in a second of a typical busy program.
uint64_t SampledEvent::period(uint64_t frequency) const {
  // In the order of PERF_COUNT_HW_*.
  constexpr std::array<uint64_t, 10> hardware_rates{3'000'000'000, 4'000'000'000, 100'000'000, 20'000'000,
                                                    800'000'000,   10'000'000,    100'000'000, 500'000'000,
                                                    1'000'000'000, 3'000'000'000};
  uint64_t rate = 0;
  if (code.type == PERF_TYPE_HARDWARE) {
    rate = hardware_rates.at(code.config);
  } else if (code.type == PERF_TYPE_HW_CACHE) {
    const bool is_miss = code.config >> 16 == PERF_COUNT_HW_CACHE_RESULT_MISS;
    const bool is_last_level =
        (code.config & 0xff) == PERF_COUNT_HW_CACHE_LL || (code.config & 0xff) == PERF_COUNT_HW_CACHE_NODE;
    rate = is_last_level ? 20'000'000 : is_miss ? 50'000'000 : 1'000'000'000;
  } else if (code.config == PERF_COUNT_SW_PAGE_FAULTS || code.config == PERF_COUNT_SW_PAGE_FAULTS_MIN) {
    rate = 250'000;
  }
  return (rate / frequency) | 1;  // odd, to avoid lockstep with loops over 2^n elements
}

std::optional<Limit> SampledEvent::limit_shown_by(const EventReading& reading, uint64_t cpu_time) const {
  if (is_clock() || is_wait) return std::nullopt;
  const std::string name = name_of_event(code);
  if (is_hardware() && cpu_time >= millisecond) {
    if (reading.count == 0) return Limit{Limit::Kind::counter_never_counted, 0, 0, name};
    if (reading.time_running < cpu_time - cpu_time / 10) {
      return Limit{Limit::Kind::counter_shared, reading.time_running, cpu_time, name};
    }
  }
  if (reading.sampled >= reading.count - reading.count / 20) return std::nullopt;
  return Limit{Limit::Kind::unsampled_events, reading.count - reading.sampled, reading.count, name};
}

bool SampledEvent::needs_kernel() const {
  return !is_hardware() &&
         (code.config == PERF_COUNT_SW_CONTEXT_SWITCHES || code.config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

std::vector<SampledEvent> choose_events(const CollectOptions& options) {
  std::vector<SampledEvent> events;
  events.reserve(options.events.size());
  for (const EventCode code : options.events) events.push_back({code});
  if (events.empty() || (options.off_cpu && std::ranges::none_of(events, &SampledEvent::is_clock))) {
    events.push_back({{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK}});
  }
  if (options.off_cpu) events.push_back({{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES}, true});
  return events;
}

Processors::Processors(const std::string& devices, const std::vector<int>& allowed) {
  const std::vector<int> online = read_cpu_list(devices + "/system/cpu/online");
  std::set<int> all(online.begin(), online.end());
  all.insert(allowed.begin(), allowed.end());
  // In a chroot without /sys, all CPUs are tried. Opening an event fails on those that are offline.
  for (int cpu = 0; online.empty() && cpu < get_nprocs_conf(); ++cpu) all.insert(cpu);
  cpus_.assign(all.begin(), all.end());

  // On a hybrid Intel processor, each core type has its own PMU. On Arm, the kernel picks the right PMU
  // itself.
  for (const char* unit : {"/cpu_core", "/cpu_atom", "/cpu_lowpower"}) {
    const uint64_t type =
        parse_number(trim(try_read_file(devices + unit + "/type").value_or(""))).value_or(0);
    for (const int cpu : read_cpu_list(devices + unit + "/cpus")) counter_units_[cpu] = type;
  }
}

Processors Processors::of_this_machine() {
  cpu_set_t set{};
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> allowed;
  for (size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) allowed.push_back(static_cast<int>(cpu));
  }
  return {"/sys/devices", allowed};
}

uint64_t Processors::config_on(int cpu, const SampledEvent& event) const {
  const auto unit = counter_units_.find(cpu);
  return event.code.config | (event.is_hardware() && unit != counter_units_.end() ? unit->second << 32 : 0);
}

}  // namespace profgrind
