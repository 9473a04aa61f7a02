// The rings of all CPUs, as large as this user may lock. Samples have rings of their own, so that a flood of
// them can never push mappings, forks and execs out.
#pragma once

#include <linux/perf_event.h>

#include <memory>
#include <vector>

#include "base/file.h"
#include "pgcollect/perf_source/ring.h"
#include "pgcollect/perf_source/ring_plan.h"

namespace profgrind {

enum class Traffic { tracking, switches, samples };

// One ring of one CPU.
struct Channel {
  Traffic traffic{};
  int cpu = 0;
  FileDescriptor owner;  // an idle event on the collector itself, which outlives every profiled thread
  std::unique_ptr<Ring> ring;
  uint64_t reported_lost = 0;  // by records in the ring
};

struct RingSet {
  // Leaves out CPUs that are offline. Throws Error, with the remedy, if the kernel refuses.
  RingSet(const CollectOptions& options, std::span<const SampledEvent> events, const std::vector<int>& cpus);

  RingPlan plan;
  std::vector<Channel> channels;  // in the order of Traffic
};

// An event that counts nothing, with the settings that all events in one ring must share.
perf_event_attr idle_event();
// No descriptor, and errno, on failure.
FileDescriptor open_event(perf_event_attr attributes, uint32_t tid, int cpu);
// For all threads of a control group, or without one, of the machine.
FileDescriptor open_cpu_event(perf_event_attr attributes, const FileDescriptor& control_group, int cpu);

}  // namespace profgrind
