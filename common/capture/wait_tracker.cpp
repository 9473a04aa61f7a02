#include "capture/wait_tracker.h"

namespace profgrind {

void WaitTracker::switch_out(Task task, ThreadId thread, bool is_preempted) {
  const auto [found, is_new] = waits_.try_emplace(task.tid);
  Wait& wait = found->second;
  if (wait.has_begun) return;
  if (is_new) {
    // There is no stack. A wait for a CPU needs none to be understood; any other is shown as unknown.
    wait.sample = {.stack = no_id<StackId>, .thread = thread, .event = event_};
    if (!is_preempted) {
      wait.sample.stack =
          walker_.push(walker_.push(no_id<StackId>, PseudoFrame::truncated), PseudoFrame::unknown);
      wait.sample.end = StackEnd::not_recorded;
    }
  }
  if (is_preempted) wait.sample.stack = walker_.push(wait.sample.stack, PseudoFrame::preempted);
  wait.sample.time = task.time;
  wait.has_begun = true;
}

void WaitTracker::switch_in(Task task) {
  if (auto wait = waits_.extract(task.tid)) emit(wait.mapped(), task.time);
}

void WaitTracker::flush(uint64_t time) {
  for (auto& [tid, wait] : waits_) emit(wait, time);
}

void WaitTracker::set_paused(bool is_paused, uint64_t time) {
  flush(time);
  is_paused_ = is_paused;
}

void WaitTracker::emit(Wait& wait, uint64_t until) {
  if (!wait.has_begun || until <= wait.sample.time) return;
  wait.sample.length = until - wait.sample.time;
  wait.sample.weight = static_cast<int64_t>(wait.sample.length);
  if (!is_paused_) sink_.add(wait.sample);
  wait.sample.time = until;
}

}  // namespace profgrind
