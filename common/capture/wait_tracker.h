// Turns context switches into spans of time off the CPU. Times are counted from the start of the recording.
//
// Every wait is timed, but where waits are frequent, only some have a stack. Those are passed on as they are.
// The short waits without one are added up for each thread, and that sum is shared among the stacks of the
// sampled waits, in proportion to their lengths.
#pragma once

#include <array>
#include <unordered_map>

#include "capture/stack_walker.h"
#include "model/recording.h"

namespace profgrind {

class WaitTracker {
 public:
  struct Stack {
    StackWalker::Result frames;
    PseudoFrame kind;
    uint64_t period;  // the number of waits that this stack represents
  };

  // The recording must have a wait event.
  WaitTracker(const RecordingInfo& info, StackWalker& walker, SampleSink& sink);

  // Sets the stack of the wait that is about to begin.
  void set_next_stack(uint32_t tid, const Stack& stack) { threads_[tid].next_stack = stack; }
  // Sets the stack of the wait that began at `start`, unless that wait has ended.
  void set_current_stack(uint32_t tid, uint64_t start, const Stack& stack);
  // A new thread waits for its first turn on a CPU.
  void start_thread(Task task, ThreadId row);
  void switch_out(Task task, ThreadId row, const SwitchRecord& change);
  // If the wait that began at `start` goes on and has no stack, the rest of it is a wait for a CPU.
  void wake(Task task, uint64_t start);
  void switch_in(Task task);
  void end_thread(uint32_t tid);
  // Call this for each sample of the thread's CPU clock. That clock keeps running during part of each context
  // switch, which the switch records count as waiting. The overlap is subtracted from the short waits that
  // follow.
  void add_cpu_time(uint32_t tid, uint64_t time);

  // Passes on the part of each unfinished wait that lies before `time`.
  void flush(uint64_t time);
  void set_paused(bool is_paused, uint64_t time);

  // The stacks that have yet to be passed on.
  std::vector<StackId*> held_stacks();

 private:
  struct Wait {
    uint64_t start = 0;
    uint64_t added_until = 0;
    uint64_t count = 1;  // 0 once it has been counted
    bool is_preempted = false;
    bool is_first = false;
    std::optional<Stack> stack = std::nullopt;
  };
  // A sampled wait, with the time and the number of other waits that it stands for.
  struct SampledWait {
    StackWalker::Result frames;
    uint64_t time;
    uint64_t count;
  };
  // Short waits without a stack.
  struct Pool {
    TimeRange range;
    uint64_t time = 0;
    uint64_t count = 0;
    std::vector<SampledWait> sampled;
    std::vector<SampledWait> previous_sampled;
  };
  struct WaitingThread {
    ThreadId row{};
    std::optional<Stack> next_stack;
    std::optional<Wait> wait;
    std::optional<uint64_t> running_since;
    int64_t overlap = 0;  // sampled CPU time, minus the time on the CPU and the overlap already subtracted
    std::array<Pool, 2> pools;  // index 1 is for preemptions, and 0 for other waits
  };

  void add_wait_time(WaitingThread& thread, uint64_t until);
  void distribute_pools(WaitingThread& thread, size_t least_sampled);
  StackWalker::Result frames_of(const std::optional<Stack>& stack, bool is_preempted);
  void emit(ThreadId thread, StackWalker::Result frames, TimeRange range, uint64_t time, uint64_t count);

  uint8_t time_event_;
  std::optional<uint8_t> count_event_;
  StackWalker& walker_;
  SampleSink& sink_;
  bool is_paused_ = false;
  std::unordered_map<uint32_t, WaitingThread> threads_;
};

}  // namespace profgrind
