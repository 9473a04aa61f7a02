// The ring buffers of all CPUs, as large as this user may lock. Samples have separate rings, so that a flood
// of samples never causes the loss of mappings, forks and execs.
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
  uint64_t reported_lost = 0;  // the total of the ring's PERF_RECORD_LOST records
};

struct RingSet {
  // Leaves out CPUs that are offline. Throws Error, with advice for the user, if the kernel refuses.
  RingSet(const CollectOptions& options, std::span<const SampledEvent> events, const std::vector<int>& cpus);

  RingPlan plan;
  std::vector<Channel> channels;  // in the order of Traffic
};

// An event that counts nothing, with the settings that all events in one ring must share.
perf_event_attr idle_event();
// On failure, returns an empty descriptor and sets errno.
FileDescriptor open_event(perf_event_attr attributes, uint32_t tid, int cpu);
// Opens a per-CPU event for all threads of a control group, or of the machine if `control_group` is empty.
FileDescriptor open_cpu_event(perf_event_attr attributes, const FileDescriptor& control_group, int cpu);

}  // namespace profgrind
