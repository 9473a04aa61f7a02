// The events that a recording samples, and the CPUs that count them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "pgcollect/options.h"

namespace profgrind {

struct SampledEvent {
  EventCode code;
  bool is_wait = false;  // a sample at each context switch

  bool is_hardware() const;
  bool is_clock() const { return code.is_clock(); }
  // Whether every Nth is sampled, rather than so many a second.
  bool has_fixed_period() const { return !is_hardware() && !is_clock(); }
  uint64_t fixed_period(uint64_t frequency) const;
  // The kernel's own events happen in kernel mode, so that must be sampled to see them.
  bool needs_kernel() const;
};

// Without events in the options: cycles, unless a clock is needed. A wait comes last.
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
