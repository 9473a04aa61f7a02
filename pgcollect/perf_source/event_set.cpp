#include "pgcollect/perf_source/event_set.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "capture/procfs/running_process.h"
#include "perf/register_layout.h"
#include "pgcollect/perf_source/refusal.h"

namespace profgrind {
namespace {

// The kernel lowers this limit by itself when its interrupts are slow.
uint64_t allowed_frequency(uint64_t wanted, const Console& console) {
  const std::string text = try_read_file("/proc/sys/kernel/perf_event_max_sample_rate").value_or("");
  const uint64_t limit = parse_number(trim(text)).value_or(wanted);
  if (wanted > limit) {
    console.warn(
        fmt::format("{} Hz is above the kernel's limit, so sampling at {} Hz; for more, run 'sudo sysctl "
                    "kernel.perf_event_max_sample_rate={}'",
                    wanted, limit, wanted));
  }
  return std::min(wanted, limit);
}

}  // namespace

EventSet::EventSet(const CollectOptions& options, const std::vector<uint32_t>& pids, bool samples_from_exec,
                   const Console& console)
    : options_(options),
      console_(console),
      samples_from_exec_(samples_from_exec),
      frequency_(allowed_frequency(options.frequency, console)),
      events_(choose_events(options)),
      rings_(options, processors_.cpus()),
      decoder_(own_instruction_set) {
  for (size_t channel = 0; channel < rings_.channels.size(); ++channel) {
    const size_t count = rings_.channels[channel].traffic == Traffic::samples ? events_.size() : 1;
    for (size_t event = 0; event < count; ++event) sources_.push_back({channel, event});
  }
  for (const uint32_t pid : pids) attach_threads(pid);
  check_counters(pids.front());
}

// Some events exist on only one of a hybrid processor's kinds of core.
void EventSet::check_counters(uint32_t pid) const {
  for (size_t event = 0; event < events_.size(); ++event) {
    const Source* missing = nullptr;
    std::vector<std::string> cpus;
    bool is_anywhere = false;
    for (const Source& source : sources_) {
      if (!is_timed(source) || source.event != event) continue;
      is_anywhere |= !source.is_missing;
      if (source.is_missing) {
        cpus.push_back(std::to_string(rings_.channels[(missing = &source)->channel].cpu));
      }
    }
    if (missing == nullptr) continue;
    if (!is_anywhere) fail(*missing, pid, ENOENT);
    console_.warn(fmt::format("the CPUs {} have no counter for {}, so it is not sampled there",
                              join(cpus, ","), name_of_event(events_[event].code)));
  }
}

std::vector<Event> EventSet::events() const {
  std::vector<Event> events;
  for (const SampledEvent& event : events_) {
    if (event.is_wait) {
      events.push_back({"off-cpu", {"wait", "nanoseconds"}});
    } else {
      add_event(events, name_of_event(event.code), event.code);
    }
  }
  return events;
}

uint64_t EventSet::frequency() const {
  return std::ranges::all_of(events_, &SampledEvent::has_fixed_period) ? 0 : frequency_;
}

bool EventSet::includes_kernel() const {
  return options_.kernel || std::ranges::any_of(events_, &SampledEvent::needs_kernel);
}

// A thread that starts meanwhile may or may not inherit the events, so it gets its own, and the assembler
// ignores the second set. Threads that start after the last round have inherited from one that is attached.
void EventSet::attach_threads(uint32_t pid) {
  constexpr int rounds = 4;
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

// False if the thread is gone.
bool EventSet::add_thread(uint32_t pid, uint32_t tid) {
  for (size_t index = 0; index < sources_.size(); ++index) {
    Source& source = sources_[index];
    if (source.is_missing) continue;
    FileDescriptor event = open_source(source, tid);
    source.is_missing = !event && !source.layout && is_timed(source) && events_[source.event].is_hardware() &&
                        (errno == ENOENT || errno == EINVAL || errno == EOPNOTSUPP);
    if (source.is_missing) continue;
    if (!event && errno == ESRCH) return false;
    uint64_t id = 0;
    if (!event ||
        ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, rings_.channels[source.channel].owner.get()) != 0 ||
        ioctl(event.get(), PERF_EVENT_IOC_ID, &id) != 0) {
      fail(source, pid, errno);
    }
    if (!source.layout) {
      source.layout = decoder_.add_layout(attributes(source), static_cast<uint8_t>(source.event));
    }
    decoder_.add_id(id, *source.layout);
    shelf_.add(std::move(event), index);
  }
  return true;
}

// The first events find out what this kernel and this processor have, by asking for less until it works.
FileDescriptor EventSet::open_source(const Source& source, uint32_t tid) {
  const Channel& channel = rings_.channels[source.channel];
  const bool is_first_of_kind = !source.layout && channel.cpu == rings_.channels.front().cpu;
  for (;;) {
    FileDescriptor event = open_event(attributes(source), tid, channel.cpu);
    if (event || errno == ESRCH || !is_first_of_kind) return event;
    if (channel.traffic == Traffic::tracking && errno == EINVAL && has_build_ids_) {
      (has_lost_count_ ? has_lost_count_ : has_build_ids_) = false;
    } else if (channel.traffic == Traffic::samples && options_.events.empty() &&
               events_.front().is_hardware()) {
      events_.front().code = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK};
    } else {
      return event;
    }
  }
}

void EventSet::fail(const Source& source, uint32_t pid, int error_number) const {
  Refusal refusal = Refusal::on_this_machine(error_number);
  if (rings_.channels[source.channel].traffic == Traffic::samples) {
    const SampledEvent& event = events_[source.event];
    if (event.is_hardware()) refusal.counter = name_of_event(event.code);
    if (event.needs_kernel()) refusal.kernel_option = "-e " + name_of_event(event.code);
    if (options_.kernel) refusal.kernel_option = options_.off_cpu ? "--off-cpu" : "--kernel";
  } else if (!options_.pids.empty()) {
    refusal.attached_pid = pid;
  }
  throw Error("{}", refusal.explain());
}

bool EventSet::is_timed(const Source& source) const {
  return rings_.channels[source.channel].traffic == Traffic::samples && !events_[source.event].is_wait;
}

perf_event_attr EventSet::attributes(const Source& source) const {
  const Channel& channel = rings_.channels[source.channel];
  const bool is_command = options_.pids.empty();
  perf_event_attr wanted = idle_event();
  wanted.disabled = is_command || channel.traffic != Traffic::tracking;
  wanted.enable_on_exec = is_command && (samples_from_exec_ || !is_timed(source));
  wanted.inherit = 1;
  wanted.sample_id_all = 1;
  wanted.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                       (has_lost_count_ ? read_format_lost : 0);

  if (channel.traffic == Traffic::tracking) {
    wanted.mmap = wanted.mmap2 = wanted.comm = wanted.comm_exec = wanted.task = 1;
    wanted.build_id = has_build_ids_;
  } else if (channel.traffic == Traffic::switches) {
    wanted.context_switch = 1;
  } else {
    const SampledEvent& event = events_[source.event];
    wanted.type = event.code.type;
    wanted.config = processors_.config_on(channel.cpu, event);
    wanted.exclude_kernel = !options_.kernel && !event.needs_kernel();
    wanted.exclude_guest = event.is_hardware();  // Apple's counters cannot do otherwise
    wanted.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
                          PERF_SAMPLE_STACK_USER;
    if (event.has_fixed_period()) {
      // With PERF_SAMPLE_PERIOD, the kernel would ignore this and sample every one.
      wanted.sample_period = event.fixed_period(frequency_);
    } else {
      wanted.freq = 1;
      wanted.sample_freq = frequency_;
      wanted.sample_type |= PERF_SAMPLE_PERIOD;
    }
    wanted.sample_regs_user = general_registers(own_instruction_set);
    wanted.sample_stack_user = rings_.plan.stack_window;
  }
  return wanted;
}

void EventSet::control(unsigned long request, const std::function<bool(const Source&)>& is_chosen) {
  shelf_.for_each([&](int event, size_t source) {
    if (is_chosen(sources_[source])) ioctl(event, request, 0);
  });
}

void EventSet::follow_switches() {
  control(PERF_EVENT_IOC_ENABLE, [&](const Source& source) { return !is_timed(source); });
}

void EventSet::set_sampling(bool is_on) {
  control(is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
          [&](const Source& source) { return is_timed(source); });
}

void EventSet::stop() {
  // Sampling first, so that no sample lacks its mapping.
  set_sampling(false);
  control(PERF_EVENT_IOC_DISABLE, [&](const Source& source) { return !is_timed(source); });
}

void EventSet::read_totals(Totals& totals) {
  totals.cpu_time = totals.lost_samples = totals.lost_events = 0;
  std::vector<uint64_t> lost(rings_.channels.size());
  std::vector<uint64_t> enabled(sources_.size());
  std::vector<uint64_t> running(events_.size());
  exact_counts_.assign(events_.size(), 0);
  shelf_.for_each([&](int event, size_t index) {
    struct {
      uint64_t count, time_enabled, time_running, lost;
    } reading{};
    if (read(event, &reading, sizeof reading) < 0) return;
    const Source& source = sources_[index];
    lost[source.channel] += reading.lost;
    if (!is_timed(source)) return;
    enabled[index] += reading.time_enabled;
    running[source.event] += reading.time_running;
    if (events_[source.event].has_fixed_period()) exact_counts_[source.event] += reading.count;
  });
  // An event is enabled while its thread is on any CPU, but runs only on its own, and while it has a counter.
  totals.cpu_time = std::ranges::max(running);
  for (size_t i = 0; i < events_.size(); ++i) {
    if (!events_[i].is_hardware()) continue;
    totals.cpu_time = std::max(totals.cpu_time, std::ranges::max(enabled));
    if (running[i] < totals.cpu_time - totals.cpu_time / 10) {
      console_.warn(fmt::format(
          "{} had a counter for only {} of the time, so its total is too low; record fewer events at once",
          name_of_event(events_[i].code), format_share(running[i], totals.cpu_time)));
    }
  }
  for (size_t i = 0; i < lost.size(); ++i) {
    const Channel& channel = rings_.channels[i];
    // Recent kernels also count ticks of a late timer here, though no sample was ever taken for them.
    channel.lost_in(totals) += std::max(channel.ring->may_hide_loss() ? lost[i] : 0, channel.reported_lost);
  }
}

}  // namespace profgrind
