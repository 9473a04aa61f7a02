#include "pgcollect/ptrace_source/wait_poller.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "base/flat_map.h"
#include "base/text.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"
#include "pgcollect/ptrace_source/stack_snapshot.h"

namespace profgrind {
namespace {

// How far a count has risen since the last call. The first call returns 1.
uint32_t take_increase(std::optional<uint64_t>& last, uint64_t count) {
  const uint64_t increase = last ? count - std::min(count, *last) : 1;
  last = std::max(count, last.value_or(0));
  return static_cast<uint32_t>(increase);
}

}  // namespace

std::optional<WaitPoller::SchedulerTimes> WaitPoller::read_times(uint32_t tid) {
  const std::optional<std::string> text = try_read_file(fmt::format("/proc/{0}/task/{0}/schedstat", tid));
  if (!text) return std::nullopt;
  std::string_view rest = *text;
  const auto next = [&] { return parse_number(take_word(rest)).value_or(0); };
  return SchedulerTimes{next(), next(), next()};
}

void WaitPoller::poll(bool is_forced) {
  const uint64_t time = now();
  if (time < next_poll_ && !is_forced) return;
  const uint64_t cpu_start = now(CLOCK_THREAD_CPUTIME_ID);
  std::vector<std::pair<uint32_t, uint32_t>> live;
  {
    const std::lock_guard lock(traced_.mutex);
    std::erase_if(threads_, [&](const auto& entry) { return !traced_.threads.contains(entry.first); });
    for (const auto& [tid, thread] : traced_.threads) {
      if (!thread.name.empty()) {
        live.emplace_back(thread.pid, tid);  // the command has no name before its exec
      }
    }
  }
  for (const auto& [pid, tid] : live) look_at(pid, tid, threads_[tid], time);
  last_poll_ = time;
  // The interval varies to avoid lockstep with the program, and grows with the number of threads.
  const uint64_t interval = std::max(2 * millisecond, 25 * (now(CLOCK_THREAD_CPUTIME_ID) - cpu_start));
  next_poll_ = time + interval / 2 + MixingHash::mix(time) % interval;
}

void WaitPoller::look_at(uint32_t pid, uint32_t tid, Watched& thread, uint64_t time) {
  const std::optional<SchedulerTimes> times = read_times(tid);
  if (!times) return;
  if (thread.since == 0) thread = {time, *times, *times};
  const uint64_t interval = time - last_poll_;
  if (std::exchange(thread.last, *times) == *times && thread.is_waiting) {
    thread.reported_blocked += interval;
    return;
  }

  const std::optional<BlockedCall> call = blocked_call_of(tid);
  const ProcessStatus status(tid);
  const std::lock_guard lock(traced_.mutex);
  const auto traced = traced_.threads.find(tid);
  if (traced == traced_.threads.end()) return;
  const auto add_switch = [&](SwitchRecord change) { traced_.records.push_back({time, pid, tid, change}); };
  if (std::exchange(thread.is_waiting, false)) add_switch({.is_out = false, .earlier_by = interval});
  // There is no way to get the stack of a thread for the time that it waited for a CPU.
  const uint64_t runnable = times->runnable - thread.at_first.runnable;
  if (runnable - thread.reported_runnable >= millisecond) {
    add_switch(
        {.is_out = true,
         .is_preempted = true,
         .count = take_increase(thread.counted_preemptions, status.number("nonvoluntary_ctxt_switches")),
         .earlier_by = runnable - std::exchange(thread.reported_runnable, runnable)});
    add_switch({.is_out = false});
  }
  if (!call || traced->second.injection || traced->second.is_leaving_exec) return;

  MemoryMap& map = traced_.processes.at(pid).map;
  if (map.is_due(time) || !map.has_code_at(call->ip) || !map.stack_above(call->sp)) {
    map.refresh(pid, tid, time, traced_.records);
  }
  SampleRecord sample = take_snapshot(tid, call->architecture(), call->registers(), map, traced_.store);
  if (read_times(tid) != times) return;  // the thread ran during the copy
  sample.event = event_;
  sample.in_kernel = true;
  sample.system_call = call->own_number();
  if (time - traced->second.name_read_at > 50 * millisecond) traced_.update_name(tid, time);
  traced_.records.push_back({time, pid, tid, std::move(sample)});
  // Waits that began and ended between two polls are added to the waits that the polls do find, as in any
  // sampling.
  const uint64_t accounted = times->running - thread.at_first.running + runnable + thread.reported_blocked;
  const uint64_t elapsed = time - thread.since;
  const uint64_t unreported = std::min(elapsed - std::min(elapsed, accounted), 8 * interval);
  const uint64_t switches = status.number("voluntary_ctxt_switches");
  add_switch(
      {.is_out = true,
       .count = take_increase(thread.counted_waits, switches - std::min(switches, traced->second.stops)),
       .earlier_by = unreported});
  thread.reported_blocked += unreported;
  thread.is_waiting = true;
}

}  // namespace profgrind
