#include "capture/wait_tracker.h"

#include <algorithm>

#include "base/clock.h"
#include "base/rounding.h"

namespace profgrind {
namespace {

// Sample sources capture the stack of every wait that lasts this long, so such a wait represents only itself.
constexpr uint64_t long_wait = 20 * millisecond;
// With fewer sampled waits, their proportions would be biased towards the short ones.
constexpr size_t enough_sampled = 48;

}  // namespace

WaitTracker::WaitTracker(const RecordingInfo& info, StackWalker& walker, SampleSink& sink)
    : time_event_(info.find_event(ValueRole::wait_time).value()),
      count_event_(info.find_event(ValueRole::wait_count)),
      walker_(walker),
      sink_(sink) {}

void WaitTracker::set_current_stack(uint32_t tid, uint64_t start, const Stack& stack) {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return;
  std::optional<Wait>& wait = found->second.wait;
  if (!wait || wait->start != start) return;
  // A stack from a sample is kept, because it was unwound with all registers known.
  if (!wait->stack) wait->stack = stack;
  wait->stack->period = 1;
}

void WaitTracker::start_thread(Task task, ThreadId row) {
  end_thread(task.tid);
  WaitingThread& thread = threads_[task.tid];
  thread.row = row;
  thread.wait = Wait{.start = task.time, .added_until = task.time, .is_preempted = true, .is_first = true};
}

void WaitTracker::switch_out(Task task, ThreadId row, const SwitchRecord& change) {
  WaitingThread& thread = threads_[task.tid];
  std::optional<Stack> stack = std::exchange(thread.next_stack, std::nullopt);
  if (thread.wait && !thread.wait->is_first) return;   // already found waiting at attach time
  if (thread.row != row) distribute_pools(thread, 0);  // the thread has called exec
  thread.row = row;
  const std::optional<uint64_t> since = std::exchange(thread.running_since, std::nullopt);
  if (since && !is_paused_) thread.overlap -= static_cast<int64_t>(task.time - std::min(task.time, *since));
  thread.wait = Wait{task.time, task.time, change.count, change.is_preempted, false, stack};
}

void WaitTracker::wake(Task task, uint64_t start) {
  const auto found = threads_.find(task.tid);
  if (found == threads_.end()) return;
  std::optional<Wait>& wait = found->second.wait;
  if (!wait || wait->start != start || wait->stack) return;
  add_wait_time(found->second, task.time);
  wait = Wait{.start = task.time, .added_until = task.time, .count = 0, .is_preempted = true};
}

void WaitTracker::switch_in(Task task) {
  const auto found = threads_.find(task.tid);
  if (found == threads_.end() || !found->second.wait) return;
  add_wait_time(found->second, task.time);
  found->second.wait.reset();
  found->second.running_since = task.time;
  distribute_pools(found->second, enough_sampled);
}

void WaitTracker::end_thread(uint32_t tid) {
  if (auto ended = threads_.extract(tid)) distribute_pools(ended.mapped(), 0);
}

void WaitTracker::add_cpu_time(uint32_t tid, uint64_t time) {
  const auto found = threads_.find(tid);
  if (found != threads_.end() && found->second.running_since) {
    found->second.overlap += static_cast<int64_t>(time);
  }
}

void WaitTracker::flush(uint64_t time) {
  for (auto& [tid, thread] : threads_) {
    // A recent wait is skipped because its stack may still arrive. A new thread's first wait is skipped
    // because the thread may be starting where it is not recorded.
    if (thread.wait && !thread.wait->is_first && thread.wait->start + long_wait <= time) {
      add_wait_time(thread, time);
    }
  }
}

void WaitTracker::set_paused(bool is_paused, uint64_t time) {
  for (auto& [tid, thread] : threads_) {
    if (thread.wait && !thread.wait->is_first) add_wait_time(thread, time);
    distribute_pools(thread, 0);
  }
  is_paused_ = is_paused;
}

std::vector<StackId*> WaitTracker::held_stacks() {
  std::vector<StackId*> held;
  for (auto& [tid, thread] : threads_) {
    if (thread.next_stack) held.push_back(&thread.next_stack->frames.stack);
    if (thread.wait && thread.wait->stack) held.push_back(&thread.wait->stack->frames.stack);
    for (Pool& pool : thread.pools) {
      for (SampledWait& wait : pool.sampled) held.push_back(&wait.frames.stack);
      for (SampledWait& wait : pool.previous_sampled) held.push_back(&wait.frames.stack);
    }
  }
  return held;
}

void WaitTracker::add_wait_time(WaitingThread& thread, uint64_t until) {
  Wait& wait = *thread.wait;
  if (until <= wait.added_until) return;
  const TimeRange range{std::exchange(wait.added_until, until), until};
  if (is_paused_) return;
  const uint64_t count = std::exchange(wait.count, 0);
  const bool is_long = until - wait.start >= long_wait;
  const uint64_t length = range.end - range.start;
  const int64_t overlap =
      is_long ? 0 : std::clamp<int64_t>(thread.overlap, 0, static_cast<int64_t>(length / 2));
  thread.overlap -= overlap;
  const uint64_t time = length - static_cast<uint64_t>(overlap);
  Pool& pool = thread.pools[wait.is_preempted ? 1 : 0];
  if (!wait.stack && !is_long && !wait.is_first) {
    pool.range = {pool.time == 0 ? range.start : pool.range.start, std::max(range.end, pool.range.end)};
    pool.time += time;
    pool.count += count;
    return;
  }
  const StackWalker::Result frames = frames_of(wait.stack, wait.is_preempted);
  emit(thread.row, frames, {range.start, range.start + time}, time, count);
  if (!is_long && wait.stack && wait.stack->period > 1) {
    pool.sampled.push_back({frames, length * (wait.stack->period - 1), wait.stack->period - 1});
  }
}

void WaitTracker::distribute_pools(WaitingThread& thread, size_t least_sampled) {
  for (Pool& pool : thread.pools) {
    if (pool.time == 0 || pool.sampled.size() < least_sampled) continue;
    // If there are too few sampled waits, as at the end of a thread, the previous ones are used as well.
    if (pool.sampled.size() < enough_sampled) {
      pool.sampled.insert(pool.sampled.end(), pool.previous_sampled.begin(), pool.previous_sampled.end());
    }
    if (pool.sampled.empty()) {
      emit(thread.row, frames_of(std::nullopt, &pool == &thread.pools[1]), pool.range, pool.time, pool.count);
    }
    std::map<std::pair<StackId, StackEnd>, std::pair<uint64_t, uint64_t>> by_stack;
    long double total_time = 0;
    long double total_count = 0;
    for (const SampledWait& sampled_wait : pool.sampled) {
      auto& [time, count] = by_stack[{sampled_wait.frames.stack, sampled_wait.frames.end}];
      time += sampled_wait.time;
      count += sampled_wait.count;
      total_time += sampled_wait.time;
      total_count += sampled_wait.count;
    }
    CarryingRounder times;
    CarryingRounder counts;
    for (const auto& [frames, sums] : by_stack) {
      emit(thread.row, {frames.first, frames.second}, pool.range,
           static_cast<uint64_t>(times.round(pool.time * (sums.first / total_time))),
           static_cast<uint64_t>(counts.round(pool.count * (sums.second / total_count))));
    }
    pool.sampled.resize(std::min(pool.sampled.size(), enough_sampled));
    pool.previous_sampled = std::exchange(pool.sampled, {});
    pool.time = pool.count = 0;
  }
}

// A preemption is meaningful even without a stack. Any other wait without a stack is shown as [unknown].
StackWalker::Result WaitTracker::frames_of(const std::optional<Stack>& stack, bool is_preempted) {
  if (stack) {
    return {walker_.push(stack->frames.stack, is_preempted ? PseudoFrame::preempted : stack->kind),
            stack->frames.end};
  }
  if (is_preempted) return {walker_.push(no_id<StackId>, PseudoFrame::preempted), StackEnd::entry_point};
  return {walker_.push(walker_.push(no_id<StackId>, PseudoFrame::truncated), PseudoFrame::unknown),
          StackEnd::not_recorded};
}

void WaitTracker::emit(ThreadId thread, StackWalker::Result frames, TimeRange range, uint64_t time,
                       uint64_t count) {
  const auto add = [&](uint8_t event, uint64_t weight, uint64_t length) {
    if (weight == 0) return;
    sink_.add({range.start, static_cast<int64_t>(weight), length, frames.stack, thread, frames.end, event});
  };
  const uint64_t length = std::max(range.end - range.start, time);
  add(time_event_, time, length);
  // A single wait is counted at its start, whereas the count of several waits is spread over the span.
  if (count_event_) add(*count_event_, count, count == 1 ? 1 : length);
}

}  // namespace profgrind
