#include "pgcollect/perf_source/event_choice.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <set>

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

// These events come in bursts. Left to find a period by trial, the kernel overshoots a hundredfold, and a
// short program's total comes out several times too high.
uint64_t SampledEvent::fixed_period(uint64_t frequency) const {
  constexpr uint64_t faults_in_a_busy_second = 250'000;
  const bool is_frequent =
      code.config == PERF_COUNT_SW_PAGE_FAULTS || code.config == PERF_COUNT_SW_PAGE_FAULTS_MIN;
  // Odd, so that it does not keep step with blocks of 2^n pages.
  return is_frequent ? (faults_in_a_busy_second / frequency) | 1 : 1;
}

bool SampledEvent::needs_kernel() const {
  return !is_hardware() &&
         (code.config == PERF_COUNT_SW_CONTEXT_SWITCHES || code.config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

std::vector<SampledEvent> choose_events(const CollectOptions& options) {
  std::vector<SampledEvent> events;
  events.reserve(options.events.size());
  for (const EventCode code : options.events) events.push_back({code});
  if (options.off_cpu) {
    if (std::ranges::none_of(events, &SampledEvent::is_clock)) {
      events.push_back({{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK}});
    }
    events.push_back({{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES}, true});
  }
  if (events.empty()) events.push_back({{PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES}});
  return events;
}

Processors::Processors(const std::string& devices, const std::vector<int>& allowed) {
  const std::vector<int> online = read_cpu_list(devices + "/system/cpu/online");
  std::set<int> all(online.begin(), online.end());
  all.insert(allowed.begin(), allowed.end());
  // A chroot without /sys. Those that are offline are found out when their events are opened.
  for (int cpu = 0; online.empty() && cpu < get_nprocs_conf(); ++cpu) all.insert(cpu);
  cpus_.assign(all.begin(), all.end());

  // On a hybrid Intel processor, each kind of core has its own counter unit. Arm's are found by the kernel.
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
