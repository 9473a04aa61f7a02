// Turns context switches into spans of time off the CPU. The stack of a wait arrives in a sample just before
// its thread is switched out. Times are counted from the start of the recording.
#pragma once

#include <map>

#include "capture/stack_walker.h"
#include "model/recording.h"

namespace profgrind {

class WaitTracker {
 public:
  // `event` is the index of the recording's wait event.
  WaitTracker(uint8_t event, StackWalker& walker, SampleSink& sink)
      : event_(event), walker_(walker), sink_(sink) {}

  void set_stack(uint32_t tid, const Sample& sample) { waits_[tid] = {sample, false}; }
  void switch_out(Task task, ThreadId thread, bool is_preempted);
  void switch_in(Task task);
  void forget(uint32_t tid) { waits_.erase(tid); }

  // Passes on the waits that are still going on, up to this time.
  void flush(uint64_t time);
  void set_paused(bool is_paused, uint64_t time);

 private:
  struct Wait {
    Sample sample;
    bool has_begun;
  };

  void emit(Wait& wait, uint64_t until);

  uint8_t event_;
  StackWalker& walker_;
  SampleSink& sink_;
  bool is_paused_ = false;
  std::map<uint32_t, Wait> waits_;
};

}  // namespace profgrind
