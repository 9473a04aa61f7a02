// The events that a recording samples, and the CPUs that count them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "pgcollect/settings/options.h"

namespace profgrind {

// The totals of one event, over all threads and CPUs.
struct EventReading {
  uint64_t count = 0;
  uint64_t time_running = 0;
  uint64_t sampled = 0;  // the sum of its samples' periods
};

struct SampledEvent {
  EventCode code;
  bool is_wait = false;  // the event samples context switches

  bool is_hardware() const;
  bool is_clock() const { return code.is_clock(); }
  // The number of occurrences between two samples. Not for clock events.
  uint64_t period(uint64_t frequency) const;
  // Returns what the event's samples have missed according to its final reading, if anything.
  std::optional<Limit> limit_shown_by(const EventReading& reading, uint64_t cpu_time) const;
  // Whether the event occurs only in kernel mode, so that kernel mode must be sampled to see it.
  bool needs_kernel() const;
};

// The default is cpu-clock, which --off-cpu also needs. The wait event comes last.
std::vector<SampledEvent> choose_events(const CollectOptions& options);

class Processors {
 public:
  // `devices` is the kernel's /sys/devices. In a container it may hide the CPUs that the cpuset allows.
  Processors(const std::string& devices, const std::vector<int>& allowed);
  static Processors of_this_machine();

  const std::vector<int>& cpus() const { return cpus_; }
  uint64_t config_on(int cpu, const SampledEvent& event) const;

 private:
  std::vector<int> cpus_;
  std::map<int, uint64_t> counter_units_;
};

}  // namespace profgrind
