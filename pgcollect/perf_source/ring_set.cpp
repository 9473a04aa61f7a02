#include "pgcollect/perf_source/ring_set.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "base/error.h"
#include "pgcollect/perf_source/refusal.h"

namespace profgrind {
namespace {

// Returns false if there is not enough locked memory.
bool add_channel(std::vector<Channel>& channels, Traffic traffic, int cpu, size_t size) {
  perf_event_attr attributes = idle_event();
  attributes.watermark = 1;
  attributes.wakeup_watermark = traffic == Traffic::tracking ? 1 : static_cast<uint32_t>(size / 4);
  FileDescriptor owner = open_event(attributes, 0, cpu);
  if (!owner && errno == ENODEV) return true;  // the CPU is offline
  if (!owner) Refusal::on_this_machine(errno).raise();
  std::unique_ptr<Ring> ring = Ring::map(owner.get(), size);
  if (!ring) return false;
  channels.push_back({traffic, cpu, std::move(owner), std::move(ring)});
  return true;
}

bool add_channels(std::vector<Channel>& channels, const RingPlan& plan, const std::vector<int>& cpus,
                  bool has_switches) {
  for (const Traffic traffic : {Traffic::tracking, Traffic::switches, Traffic::samples}) {
    if (traffic == Traffic::switches && !has_switches) continue;
    for (const int cpu : cpus) {
      if (!add_channel(channels, traffic, cpu,
                       traffic == Traffic::samples ? plan.sample_ring : plan.tracking_ring)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

RingSet::RingSet(const CollectOptions& options, std::span<const SampledEvent> events,
                 const std::vector<int>& cpus)
    : plan(RingPlan::ideal(options, events, cpus.size())) {
  while (!add_channels(channels, plan, cpus, options.off_cpu)) {
    channels.clear();
    const std::optional<RingPlan> smaller = plan.smaller();
    if (!smaller) {
      throw Error(
          "cannot lock memory for the ring buffers; raise 'ulimit -l', lower --stack-size, or wait for your "
          "other recordings to end");
    }
    plan = *smaller;
  }
  if (channels.empty()) Refusal::on_this_machine(ENODEV).raise();
}

perf_event_attr idle_event() {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_DUMMY;
  attributes.disabled = 1;
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  attributes.exclude_callchain_kernel = 1;  // recent kernels refuse unprivileged users without this
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return attributes;
}

FileDescriptor open_event(perf_event_attr attributes, uint32_t tid, int cpu) {
  return FileDescriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

FileDescriptor open_cpu_event(perf_event_attr attributes, const FileDescriptor& control_group, int cpu) {
  const unsigned long flags = PERF_FLAG_FD_CLOEXEC | (control_group ? PERF_FLAG_PID_CGROUP : 0);
  return FileDescriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, control_group.get(), cpu, -1, flags)));
}

}  // namespace profgrind
