#include "pgcollect/event_set.h"

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "perf/record_decoder.h"
#include "pgcollect/refusal.h"
#include "pgcollect/running_process.h"

namespace profgrind {
namespace {

constexpr const char* devices = "/sys/devices";

// The kernel lowers this limit by itself when its interrupts are slow.
uint64_t allowed_frequency(uint64_t wanted, const Console& console) {
  const std::string text = try_read_file("/proc/sys/kernel/perf_event_max_sample_rate").value_or("");
  const uint64_t limit = parse_number(trim(text)).value_or(wanted);
  if (wanted > limit) {
    console.warn(fmt::format("sampling at {} Hz, the kernel's perf_event_max_sample_rate", limit));
  }
  return std::min(wanted, limit);
}

void allow_more_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

EventSet::EventSet(const CollectOptions& options, const std::vector<uint32_t>& pids, const Console& console)
    : options_(options),
      frequency_(allowed_frequency(options.frequency, console)),
      event_(options.software_event ? cpu_clock_event(devices) : cycles_event(devices)),
      plan_(RingPlan::ideal(options, event_.cpus.size())) {
  allow_more_descriptors();
  attach_threads(pids);
}

// A thread that starts meanwhile may or may not inherit the events, so it gets its own, and the assembler
// ignores the second set. Threads that start after the last round have inherited from one that is attached.
void EventSet::attach_threads(const std::vector<uint32_t>& pids) {
  constexpr int rounds = 4;
  for (const uint32_t pid : pids) {
    bool attached = false;
    std::set<uint32_t> seen;
    std::vector<uint32_t> tids{pid};
    for (int round = 0; round < rounds; ++round) {
      for (const uint32_t tid : tids) {
        if (seen.insert(tid).second) attached |= add_thread(pid, tid);
      }
      if (!options_.pids.empty()) tids = threads_of(pid);
    }
    if (!attached) throw Error("process {} has ended", pid);
  }
}

bool EventSet::add_thread(uint32_t pid, uint32_t tid) {
  const Outcome outcome = channels_.empty() ? open_first_thread(tid) : open_events(tid);
  if (outcome == Outcome::no_memory) {
    throw Error("cannot lock memory for the ring buffers; raise 'ulimit -l', or lower --stack-size");
  }
  if (outcome == Outcome::refused) {
    const auto attached_pid = options_.pids.empty() ? std::nullopt : std::optional(pid);
    throw Error("{}", Refusal::on_this_machine(refusal_, attached_pid).explain());
  }
  return outcome == Outcome::opened;
}

// Finds out what this kernel and this user can have, by asking for less until it works.
EventSet::Outcome EventSet::open_first_thread(uint32_t tid) {
  for (;;) {
    for (const bool is_tracking : {true, false}) {
      for (const SampledEvent::OnCpu& source : event_.cpus) {
        channels_.push_back({is_tracking, source, {}, nullptr});
      }
    }
    const Outcome outcome = open_events(tid);
    if (outcome == Outcome::opened) return outcome;
    const bool tracking_failed = channels_.front().events.empty();
    channels_.clear();

    const std::optional<RingPlan> smaller = plan_.smaller();
    if (outcome == Outcome::no_memory && smaller) {
      plan_ = *smaller;
    } else if (outcome == Outcome::refused && tracking_failed && refusal_ == EINVAL && has_build_ids_) {
      (has_lost_count_ ? has_lost_count_ : has_build_ids_) = false;
    } else if (outcome == Outcome::refused && event_.type == PERF_TYPE_HARDWARE) {
      event_ = cpu_clock_event(devices);
    } else {
      return outcome;
    }
  }
}

EventSet::Outcome EventSet::open_events(uint32_t tid) {
  for (Channel& channel : channels_) {
    perf_event_attr wanted = attributes(channel);
    FileDescriptor event(static_cast<int>(
        syscall(SYS_perf_event_open, &wanted, tid, channel.source.cpu, -1, PERF_FLAG_FD_CLOEXEC)));
    if (!event ||
        (channel.ring && ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, channel.events.front().get()) != 0)) {
      refusal_ = errno;
      return errno == ESRCH ? Outcome::thread_gone : Outcome::refused;
    }
    channel.events.push_back(std::move(event));
  }
  for (Channel& channel : channels_) {
    const size_t size = channel.is_tracking ? plan_.tracking_ring : plan_.sample_ring;
    if (!channel.ring) channel.ring = Ring::map(channel.events.front().get(), size);
    if (!channel.ring) return Outcome::no_memory;
  }
  return Outcome::opened;
}

perf_event_attr EventSet::attributes(const Channel& channel) const {
  const bool is_command = options_.pids.empty();
  perf_event_attr wanted{};
  wanted.size = sizeof wanted;
  wanted.disabled = is_command || !channel.is_tracking;
  wanted.enable_on_exec = is_command;
  wanted.inherit = 1;
  wanted.exclude_kernel = wanted.exclude_hv = 1;
  wanted.exclude_callchain_kernel = 1;  // or recent kernels refuse ordinary users
  wanted.sample_id_all = 1;
  wanted.use_clockid = 1;
  wanted.clockid = CLOCK_MONOTONIC;
  wanted.watermark = 1;
  constexpr uint64_t format_lost = 1U << 4;  // PERF_FORMAT_LOST, which older headers lack
  wanted.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | (has_lost_count_ ? format_lost : 0);

  if (channel.is_tracking) {
    wanted.type = PERF_TYPE_SOFTWARE;
    wanted.config = PERF_COUNT_SW_DUMMY;
    wanted.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU;
    wanted.mmap = wanted.mmap2 = wanted.comm = wanted.comm_exec = wanted.task = 1;
    wanted.build_id = has_build_ids_;
    wanted.wakeup_watermark = 1;
  } else {
    wanted.type = event_.type;
    wanted.config = channel.source.config;
    wanted.freq = 1;
    wanted.sample_freq = frequency_;
    wanted.sample_type = sample_fields;
    wanted.sample_regs_user = sampled_registers;
    wanted.sample_stack_user = plan_.stack_window;
    wanted.wakeup_watermark = static_cast<uint32_t>(plan_.sample_ring / 4);
  }
  return wanted;
}

void EventSet::start_sampling() {
  for (const Channel& channel : channels_) {
    for (const FileDescriptor& event : channel.events) ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0);
  }
}

void EventSet::stop() {
  // Sampling first, so that no sample lacks its mapping.
  for (size_t i = channels_.size(); i-- > 0;) {
    for (const FileDescriptor& event : channels_[i].events) ioctl(event.get(), PERF_EVENT_IOC_DISABLE, 0);
  }
}

void EventSet::read_totals(Totals& totals) const {
  totals.cpu_time = totals.lost_samples = totals.lost_events = 0;
  for (const Channel& channel : channels_) {
    uint64_t lost = 0;
    for (const FileDescriptor& event : channel.events) {
      struct {
        uint64_t count, time_running, lost;
      } reading{};
      if (read(event.get(), &reading, sizeof reading) < 0) continue;
      lost += reading.lost;
      if (!channel.is_tracking) totals.cpu_time += reading.time_running;
    }
    // Recent kernels also count ticks of a late timer here, though no sample was ever taken for them.
    if (!channel.ring->may_hide_loss()) lost = 0;
    (channel.is_tracking ? totals.lost_events : totals.lost_samples) += std::max(lost, channel.reported_lost);
  }
}

}  // namespace profgrind
