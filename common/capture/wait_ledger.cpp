#include "capture/wait_ledger.h"

namespace profgrind {

WaitLedger::WaitLedger(Profile& profile, StackInterner& stacks, const ModuleCatalog& catalog)
    : profile_(profile), stacks_(stacks), catalog_(catalog), event_(profile.find_value("wait")) {}

void WaitLedger::switch_out(uint32_t tid, ThreadId thread, uint64_t time, bool is_preempted) {
  if (!event_) return;
  const auto [found, is_new] = waits_.try_emplace(tid);
  Wait& wait = found->second;
  if (wait.has_begun) return;
  if (is_new) {  // the stack was lost
    const StackId unknown =
        stacks_.push(stacks_.push(no_id<StackId>, catalog_.truncated()), catalog_.unknown());
    wait.sample = {time, unknown, thread, StackEnd::not_recorded, *event_};
  }
  if (is_preempted) wait.sample.stack = stacks_.push(wait.sample.stack, catalog_.preempted());
  wait.sample.time = time;
  wait.has_begun = true;
}

void WaitLedger::switch_in(uint32_t tid, uint64_t time) {
  if (auto wait = waits_.extract(tid)) book(wait.mapped(), time);
}

void WaitLedger::settle(uint64_t time) {
  for (auto& [tid, wait] : waits_) book(wait, time);
}

void WaitLedger::set_paused(bool is_paused, uint64_t time) {
  settle(time);
  is_paused_ = is_paused;
}

void WaitLedger::book(Wait& wait, uint64_t until) {
  if (!wait.has_begun || until <= wait.sample.time) return;
  if (!is_paused_) profile_.add_recorded_sample(wait.sample, static_cast<int64_t>(until - wait.sample.time));
  wait.sample.time = until;
}

}  // namespace profgrind
