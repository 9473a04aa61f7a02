// Turns context switches into samples of time off the CPU. A thread's stack comes in a sample just before it
// is switched out. Times are counted from the start of the recording.
#pragma once

#include <map>
#include <optional>

#include "capture/module_catalog.h"
#include "model/stack_interner.h"

namespace profgrind {

class WaitLedger {
 public:
  WaitLedger(Profile& profile, StackInterner& stacks, const ModuleCatalog& catalog);

  void expect_switch(uint32_t tid, const Sample& stack) { waits_[tid] = {stack, false}; }
  void switch_out(uint32_t tid, ThreadId thread, uint64_t time, bool is_preempted);
  void switch_in(uint32_t tid, uint64_t time);
  void forget(uint32_t tid) { waits_.erase(tid); }

  // Books the waits that go on, up to this time.
  void settle(uint64_t time);
  void set_paused(bool is_paused, uint64_t time);

 private:
  struct Wait {
    Sample sample;
    bool has_begun;
  };

  void book(Wait& wait, uint64_t until);

  Profile& profile_;
  StackInterner& stacks_;
  const ModuleCatalog& catalog_;
  std::optional<uint8_t> event_;
  bool is_paused_ = false;
  std::map<uint32_t, Wait> waits_;
};

}  // namespace profgrind
