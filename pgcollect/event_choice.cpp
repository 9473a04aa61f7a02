#include "pgcollect/event_choice.h"

#include <linux/perf_event.h>
#include <sys/sysinfo.h>

#include <algorithm>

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

std::vector<SampledEvent::OnCpu> on_every_cpu(const std::string& devices, uint64_t config) {
  std::vector<SampledEvent::OnCpu> cpus;
  for (const int cpu : read_cpu_list(devices + "/system/cpu/online")) cpus.push_back({cpu, config});
  if (cpus.empty()) {  // a chroot without /sys
    for (int cpu = 0; cpu < get_nprocs_conf(); ++cpu) cpus.push_back({cpu, config});
  }
  return cpus;
}

}  // namespace

SampledEvent cycles_event(const std::string& devices) {
  SampledEvent event{
      "cycles", {"cycles", "count"}, PERF_TYPE_HARDWARE, on_every_cpu(devices, PERF_COUNT_HW_CPU_CYCLES)};
  // On a hybrid Intel processor, each kind of core has its own counter unit, named in the config's high bits.
  for (const char* unit : {"/cpu_core", "/cpu_atom", "/cpu_lowpower"}) {
    const uint64_t type =
        parse_number(trim(try_read_file(devices + unit + "/type").value_or(""))).value_or(0);
    for (const int cpu : read_cpu_list(devices + unit + "/cpus")) {
      const auto found = std::ranges::find(event.cpus, cpu, &SampledEvent::OnCpu::cpu);
      if (found != event.cpus.end()) found->config |= type << 32;
    }
  }
  return event;
}

SampledEvent cpu_clock_event(const std::string& devices) {
  return {"cpu-clock",
          {"cpu", "nanoseconds"},
          PERF_TYPE_SOFTWARE,
          on_every_cpu(devices, PERF_COUNT_SW_CPU_CLOCK)};
}

}  // namespace profgrind
