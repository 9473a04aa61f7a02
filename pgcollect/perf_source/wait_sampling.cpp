#include "pgcollect/perf_source/wait_sampling.h"

#include <algorithm>

#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"

namespace profgrind {
namespace {

constexpr uint64_t most_stacks_per_second = 2500;
constexpr uint64_t wait_poll_interval = 4 * millisecond;
// A new period takes a while to reach all threads.
constexpr uint64_t switching_time = 60 * millisecond;

}  // namespace

void WaitSampling::add_switch(const Record& record, const SwitchRecord& change) {
  if (change.is_out) ++waits_in_window_;
  // The records of different CPUs come in any order. A thread that is only preempted cannot be inspected.
  if (LastSwitch& last = threads_[record.tid]; record.time >= last.time) {
    last = {record.time, record.pid, change.is_out && !change.is_preempted && record.time < sparse_until_};
  }
}

uint64_t WaitSampling::choose_period(uint64_t time) {
  const uint64_t elapsed = time - window_start_;
  // The period adapts at once when waits become more frequent, but only after a while when they become rarer.
  if (waits_in_window_ >= 250 * period_ || elapsed >= 100 * millisecond) {
    const uint64_t rate = waits_in_window_ * second / std::max<uint64_t>(elapsed, 1);
    const auto fitting = std::ranges::find_if(wait_periods, [&](uint64_t period) {
      return rate / period <= (period < period_ ? most_stacks_per_second / 2 : most_stacks_per_second);
    });
    period_ = fitting == wait_periods.end() ? wait_periods.back() : *fitting;
    window_start_ = time;
    waits_in_window_ = 0;
    forget_threads_before(time - second);
  }
  if (period_ > 1) {
    sparse_until_ = UINT64_MAX;
  } else {
    sparse_until_ = std::min(sparse_until_, time + switching_time);
  }
  return period_;
}

void WaitSampling::expect_lost_stacks(uint64_t time) {
  sparse_until_ = std::max(sparse_until_, time + switching_time);
}

void WaitSampling::forget_threads_before(uint64_t time) {
  for (auto entry = threads_.begin(); entry != threads_.end();) {
    entry =
        entry->second.time < time && !entry->second.needs_stack ? threads_.erase(entry) : std::next(entry);
  }
}

uint64_t WaitSampling::poll_interval() const {
  return now() - switching_time < sparse_until_ ? wait_poll_interval : UINT64_MAX;
}

void WaitSampling::read_stacks(uint64_t time, std::vector<Record>& records) {
  if (time < next_poll_ || sparse_until_ == 0) return;
  next_poll_ = time + wait_poll_interval / 2;
  for (auto entry = threads_.begin(); entry != threads_.end(); ++entry) {
    LastSwitch& last = entry.value();
    if (!last.needs_stack || last.time + least_age_ > time) continue;
    const std::optional<BlockedCall> call = blocked_call_of(entry.key());
    last.needs_stack = false;
    if (!call) {
      const bool is_runnable = ProcessStatus(entry.key())["State"].starts_with('R');
      if (is_runnable) records.push_back({now(), last.pid, entry.key(), WokenRecord{last.time}});
      continue;
    }
    SampleRecord sample = copy_blocked_stack(entry.key(), *call, stack_window_, store_);
    sample.event = event_;
    sample.wait_start = last.time;
    records.push_back({now(), last.pid, entry.key(), std::move(sample)});
  }
  // With many threads, polling is expensive, so only the stacks of longer waits are read.
  const bool was_costly = now() - time > wait_poll_interval / 20;
  least_age_ =
      std::clamp(was_costly ? 2 * least_age_ : least_age_ - least_age_ / 8, millisecond, 10 * millisecond);
}

}  // namespace profgrind
