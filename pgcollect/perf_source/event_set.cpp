#include "pgcollect/perf_source/event_set.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "capture/kernel/kernel_symbols.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"
#include "perf/register_layout.h"
#include "pgcollect/perf_source/refusal.h"
#include "pgcollect/perf_source/wait_sampling.h"
#include "pgcollect/target/reader_priority.h"

namespace profgrind {
namespace {

// The kernel lowers this limit by itself when its interrupts are slow.
uint64_t highest_frequency() {
  const std::string text = try_read_file("/proc/sys/kernel/perf_event_max_sample_rate").value_or("");
  return std::clamp<uint64_t>(parse_number(trim(text)).value_or(100'000), 1, 100'000);
}

}  // namespace

EventSet::EventSet(const CollectOptions& options, const std::vector<uint32_t>& pids,
                   const ProcessGroup* group, bool samples_from_exec)
    : options_(options),
      group_(group),
      samples_from_exec_(samples_from_exec),
      // If /proc does not allow reading the stacks of long waits, every wait needs a sample.
      has_sparse_waits_(options.off_cpu &&
                        (group != nullptr ? geteuid() == 0 : may_see_blocked_calls(pids.front()))),
      wants_kernel_functions_(options.kernel == KernelTime::with_stacks && KernelSymbols::are_visible()),
      frequency_(std::min(options.frequency, highest_frequency())),
      events_(choose_events(options)),
      rings_(options, events_, processors_.cpus()),
      fast_clock_factor_(choose_fast_clock_factor(pids)),
      decoder_(own_instruction_set),
      samples_kernel_(options.kernel != KernelTime::left_out),
      reads_counts_(group == nullptr) {
  if (frequency_ < options.frequency) {
    limits_.push_back({Limit::Kind::rate_capped, frequency_, options.frequency});
  }
  for (size_t channel = 0; channel < rings_.channels.size(); ++channel) {
    const bool has_samples = rings_.channels[channel].traffic == Traffic::samples;
    for (size_t event = 0; event < (has_samples ? events_.size() : 1); ++event) {
      slots_.push_back({channel, event});
    }
    if (has_samples && has_fast_clock()) slots_.push_back({channel, 0, true});
    for (size_t i = 1; has_samples && has_sparse_waits_ && i < wait_periods.size(); ++i) {
      slots_.push_back({channel, events_.size() - 1, false, wait_periods[i]});
    }
  }
  if (group != nullptr) {
    attach_thread(0, 0);
    check_counters(0);
    return;
  }
  size_t attached = 0;
  for (const uint32_t pid : pids) attached += attach_threads(pid) == Attach::done ? 1U : 0U;
  if (attached == 0) throw Error("process {} has ended", pids.front());
  check_counters(pids.front());
}

// A rate that the user chose is never raised. Otherwise the ring buffers set the limit: at the faster rate,
// they must not fill up while the reader waits for a CPU.
uint64_t EventSet::choose_fast_clock_factor(const std::vector<uint32_t>& pids) const {
  constexpr size_t most_descriptors = 2048;  // switching clocks takes two system calls per descriptor
  size_t descriptors = 0;
  for (const uint32_t pid : pids) descriptors += threads_of(pid).size() * processors_.cpus().size();
  // A group's per-CPU clock keeps running from one thread to the next, so it samples short threads anyway.
  if (options_.has_chosen_frequency || group_ != nullptr || !events_.front().is_clock() ||
      descriptors > most_descriptors) {
    return 1;
  }
  const uint64_t samples_in_ring = rings_.plan.sample_ring / RingPlan::record_size(rings_.plan.stack_window);
  return std::min(
      {uint64_t{8}, samples_in_ring / (may_run_in_real_time() ? 8 : 16), highest_frequency() / frequency_});
}

// On a hybrid processor, some events exist on only one core type.
void EventSet::check_counters(uint32_t pid) {
  for (size_t event = 0; event < events_.size(); ++event) {
    Limit limit{Limit::Kind::counter_missing, 0, 0, name_of_event(events_[event].code)};
    const Slot* missing = nullptr;
    for (const Slot& slot : slots_) {
      if (!is_periodic(slot) || slot.event != event) continue;
      ++limit.total;
      if (!slot.is_missing) continue;
      ++limit.amount;
      missing = &slot;
    }
    if (missing == nullptr) continue;
    if (limit.amount == limit.total) fail(*missing, pid, ENOENT);
    limits_.push_back(limit);
  }
}

void EventSet::describe(RecordingInfo& info) const {
  for (const SampledEvent& event : events_) {
    if (event.is_wait) {
      info.add_wait_events();
    } else {
      add_event(info.events, name_of_event(event.code), event.code);
    }
  }
  info.frequency = std::ranges::any_of(events_, &SampledEvent::is_clock) ? frequency_ : 0;
  info.stack_window = rings_.plan.stack_window;
  info.has_kernel_stacks = samples_kernel_ || std::ranges::any_of(events_, &SampledEvent::needs_kernel);
  info.has_kernel_functions = wants_kernel_functions_;
  // Where the kernel may not be sampled, its time can still be measured, but its share of other events
  // cannot.
  info.includes_kernel =
      info.has_kernel_stacks || (options_.kernel != KernelTime::left_out && info.frequency != 0);
}

uint64_t EventSet::clock_period(bool is_fast) const {
  return second / (frequency_ * (is_fast ? fast_clock_factor_ : 1));
}

// A thread that starts during attaching may or may not inherit the events. So it gets its own, and the reader
// ignores any duplicate set. Threads that start after the last round inherit the events from an attached
// thread.
EventSet::Attach EventSet::attach_threads(uint32_t pid) {
  constexpr int rounds = 4;
  bool attached = false;
  std::set<uint32_t> seen;
  std::vector<uint32_t> tids{pid};
  for (int round = 0; round < rounds; ++round) {
    for (const uint32_t tid : tids) {
      if (seen.insert(tid).second) attached |= attach_thread(pid, tid) == Attach::done;
    }
    if (!options_.pids.empty()) tids = threads_of(pid);
  }
  return attached ? Attach::done : Attach::thread_is_gone;
}

EventSet::Attach EventSet::attach_thread(uint32_t pid, uint32_t tid) {
  for (size_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    if (slot.is_missing) continue;
    FileDescriptor event = open_slot(slot, tid);
    const int error = errno;
    slot.is_missing = !event && !slot.layout && is_periodic(slot) && events_[slot.event].is_hardware() &&
                      (error == ENOENT || error == EINVAL || error == EOPNOTSUPP);
    if (slot.is_missing) continue;
    // For a thread that is exiting, the kernel may answer that permission is denied.
    const auto is_gone = [&] { return group_ == nullptr && is_exiting(tid); };
    if (!event && (error == ESRCH || is_gone())) return Attach::thread_is_gone;
    if (!event) fail(slot, pid, error);
    uint64_t id = 0;
    if (ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, rings_.channels[slot.channel].owner.get()) != 0 ||
        ioctl(event.get(), PERF_EVENT_IOC_ID, &id) != 0) {
      const int output_error = errno;
      if (is_gone()) return Attach::thread_is_gone;
      fail(slot, pid, output_error);
    }
    if (!slot.layout) slot.layout = decoder_.add_layout(attributes(slot), static_cast<uint8_t>(slot.event));
    decoder_.add_id(id, *slot.layout);
    descriptors_.add(std::move(event), index);
  }
  return Attach::done;
}

// Opening the first events probes what the kernel supports and permits: features are turned off one by one
// until the kernel accepts the event.
FileDescriptor EventSet::open_slot(const Slot& slot, uint32_t tid) {
  const Channel& channel = rings_.channels[slot.channel];
  const bool is_first_of_kind = !slot.layout && channel.cpu == rings_.channels.front().cpu;
  const bool is_first_sampler = is_first_of_kind && channel.traffic == Traffic::samples && slot.event == 0;
  for (;;) {
    FileDescriptor event = group_ != nullptr
                               ? open_cpu_event(attributes(slot), group_->descriptor(), channel.cpu)
                               : open_event(attributes(slot), tid, channel.cpu);
    if (event) return event;
    if (is_first_of_kind && channel.traffic == Traffic::tracking && errno == EINVAL && has_build_ids_) {
      (has_lost_count_ ? has_lost_count_ : has_build_ids_) = false;
    } else if (is_first_sampler && errno == EINVAL && reads_counts_) {
      reads_counts_ = false;
    } else if (is_first_sampler && (errno == EACCES || errno == EPERM) && samples_kernel_ &&
               options_.kernel == KernelTime::included) {
      samples_kernel_ = false;
    } else {
      return event;
    }
  }
}

// When the kernel switches from a thread to its child, it swaps their inherited events instead of stopping
// and starting them. The parent's partly used period then dies with the child, and a thread that keeps
// starting others is never sampled. PERF_SAMPLE_READ prevents the swap. On kernels too old for that, one
// non-inherited event on the parent prevents it.
void EventSet::note_parent(uint32_t tid) {
  if (!reads_counts_ && group_ == nullptr && !swap_guards_.contains(tid) &&
      swap_guards_.size() < descriptors_.limit() / 8) {
    swap_guards_.emplace(tid, open_event(idle_event(), tid, -1));
  }
}

void EventSet::fail(const Slot& slot, uint32_t pid, int error_number) const {
  Refusal refusal = Refusal::on_this_machine(error_number);
  if (rings_.channels[slot.channel].traffic == Traffic::samples) {
    const SampledEvent& event = events_[slot.event];
    if (event.is_hardware()) refusal.counter = name_of_event(event.code);
    if (event.needs_kernel()) refusal.kernel_option = "-e " + name_of_event(event.code);
    if (options_.kernel == KernelTime::with_stacks) {
      refusal.kernel_option = options_.off_cpu ? "--off-cpu" : "--kernel";
    }
  } else if (!options_.pids.empty()) {
    refusal.attached_pid = pid;
  }
  if (group_ != nullptr) refusal.group_option = group_->descriptor() ? "--cgroup" : "-a";
  refusal.raise();
}

bool EventSet::is_periodic(const Slot& slot) const {
  return rings_.channels[slot.channel].traffic == Traffic::samples && !events_[slot.event].is_wait;
}

perf_event_attr EventSet::attributes(const Slot& slot) const {
  const Channel& channel = rings_.channels[slot.channel];
  const bool is_command = options_.records_command();
  perf_event_attr wanted = idle_event();
  wanted.disabled = is_command || channel.traffic != Traffic::tracking;
  wanted.enable_on_exec = is_command && !slot.is_fast_clock && slot.wait_period == 1 &&
                          (samples_from_exec_ || !is_periodic(slot));
  wanted.inherit = group_ == nullptr;
  wanted.sample_id_all = 1;
  wanted.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID |
                       (has_lost_count_ ? read_format_lost : 0);

  if (channel.traffic == Traffic::tracking) {
    wanted.mmap = wanted.mmap2 = wanted.comm = wanted.comm_exec = wanted.task = 1;
    wanted.build_id = has_build_ids_;
  } else if (channel.traffic == Traffic::switches) {
    wanted.context_switch = 1;
  } else {
    const SampledEvent& event = events_[slot.event];
    wanted.type = event.code.type;
    wanted.config = processors_.config_on(channel.cpu, event);
    wanted.exclude_kernel = !samples_kernel_ && !event.needs_kernel();
    wanted.exclude_callchain_kernel = !wants_kernel_functions_;
    wanted.exclude_idle = group_ != nullptr && !event.is_hardware();
    wanted.exclude_guest = event.is_hardware();  // Apple's counters require this
    // PERF_SAMPLE_PERIOD is left out, since it makes the kernel sample every occurrence of a software event.
    wanted.sample_period = event.is_clock() ? clock_period(slot.is_fast_clock)
                           : event.is_wait  ? slot.wait_period
                                            : event.period(frequency_);
    wanted.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
                          PERF_SAMPLE_STACK_USER;
    if (reads_counts_) wanted.sample_type |= PERF_SAMPLE_READ;
    wanted.sample_regs_user = general_registers(own_instruction_set);
    wanted.sample_stack_user = rings_.plan.stack_window;
  }
  return wanted;
}

void EventSet::control(unsigned long request, const std::function<bool(const Slot&)>& is_chosen) {
  descriptors_.for_each([&](int event, size_t slot) {
    if (is_chosen(slots_[slot])) ioctl(event, request, 0);
  });
}

void EventSet::follow_switches(uint64_t period) {
  const auto is_unwanted = [&](const Slot& slot) {
    return rings_.channels[slot.channel].traffic == Traffic::samples && slot.wait_period != period;
  };
  control(PERF_EVENT_IOC_ENABLE, [&](const Slot& slot) { return !is_periodic(slot) && !is_unwanted(slot); });
  control(PERF_EVENT_IOC_DISABLE, [&](const Slot& slot) { return !is_periodic(slot) && is_unwanted(slot); });
}

void EventSet::set_sampling(bool is_on, bool is_fast) {
  const auto should_run = [&](const Slot& slot) {
    return is_on && (slot.event != 0 || slot.is_fast_clock == is_fast);
  };
  control(PERF_EVENT_IOC_DISABLE, [&](const Slot& slot) { return is_periodic(slot) && !should_run(slot); });
  control(PERF_EVENT_IOC_ENABLE, [&](const Slot& slot) { return is_periodic(slot) && should_run(slot); });
}

void EventSet::stop() {
  // Sampling stops first, so that no sample lacks its mapping.
  set_sampling(false, false);
  control(PERF_EVENT_IOC_DISABLE, [&](const Slot& slot) { return !is_periodic(slot); });
}

EventSet::Readings EventSet::read_counters(std::span<const uint64_t> sampled_totals) {
  Readings result{0, std::vector<uint64_t>(rings_.channels.size()), limits_};
  std::vector<uint64_t> enabled(slots_.size());
  std::vector<EventReading> readings(events_.size());
  descriptors_.for_each([&](int event, size_t index) {
    struct {
      uint64_t count, time_enabled, time_running, id, lost;
    } reading{};
    if (::read(event, &reading, sizeof reading) < 0) return;
    const Slot& slot = slots_[index];
    result.lost[slot.channel] += reading.lost;
    if (!is_periodic(slot)) return;
    enabled[index] += reading.time_enabled;
    readings[slot.event].time_running += reading.time_running;
    readings[slot.event].count += reading.count;
  });
  // time_enabled advances while the event's thread is on any CPU. time_running advances only on the event's
  // own CPU, and only while the event has a counter.
  for (const EventReading& reading : readings) {
    result.cpu_time = std::max(result.cpu_time, reading.time_running);
  }
  if (std::ranges::all_of(events_, &SampledEvent::is_hardware)) result.cpu_time = std::ranges::max(enabled);
  const bool has_losses = std::ranges::any_of(rings_.channels, &Channel::reported_lost);
  for (size_t i = 0; i < events_.size(); ++i) {
    readings[i].sampled = has_losses ? readings[i].count : sampled_totals[i];
    if (const auto limit = events_[i].limit_shown_by(readings[i], result.cpu_time)) {
      result.limits.push_back(*limit);
    }
  }
  return result;
}

}  // namespace profgrind
