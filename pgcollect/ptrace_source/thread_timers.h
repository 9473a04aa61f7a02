// Gives each traced thread a timer on its own CPU clock, and takes the timers away again. Such a timer
// expires only on the thread's way back to user space, so unlike PTRACE_INTERRUPT it never cuts a system call
// short.
#pragma once

#include "pgcollect/ptrace_source/traced_processes.h"

namespace profgrind {

struct SamplingRates {
  uint64_t timer_interval = 0;  // in nanoseconds
  uint64_t trigger_period = 0;  // 0 where perf events are denied
};

// Opens a "trigger": a perf event that sends `timer_signal` to the thread whenever it has spent a period in
// user space.
FileDescriptor open_trigger(uint32_t tid, uint64_t period);
// A trigger sends only as many signals as it is allowed. Otherwise they would pile up in a thread that blocks
// them, until the kernel sent a fatal SIGIO instead.
void allow_trigger_signals(const FileDescriptor& trigger, int count);

class ThreadTimers {
 public:
  enum class Progress { idle, calling, finished };

  ThreadTimers(TracedProcesses& traced, SamplingRates rates) : traced_(traced), rates_(rates) {}

  // These queue calls, which are made when a thread of the process next stops.
  void add_process(uint32_t pid, const ProcessStatus& status);
  void add_thread(uint32_t tid, const ProcessStatus& status);
  void remove_all(uint32_t pid);

  // The thread must be stopped. Unless the result is `idle`, its registers have been changed. After
  // `calling`, resume it with PTRACE_SYSCALL. After `finished`, its registers have been restored.
  Progress begin_calls(uint32_t tid);
  Progress continue_calls(uint32_t tid);
  // Restores the thread's registers, so that a signal can be delivered before the calls are made.
  void postpone_calls(uint32_t tid);

 private:
  Progress next_call(uint32_t tid);
  void take_result(TracedProcess& process, const RemoteCall& call, int64_t result);

  TracedProcesses& traced_;
  SamplingRates rates_;
};

}  // namespace profgrind
