// Handles every stop of the traced threads: it takes a sample at a timer's signal, follows clone and exec,
// and passes everything else on, so that the program behaves as it does untraced. ptrace ties a tracee to one
// thread, so all methods but the setters must be called from the same one. When that thread ends, the kernel
// detaches from all tracees without stopping them.
#pragma once

#include <atomic>
#include <csignal>
#include <functional>

#include "pgcollect/ptrace_source/thread_timers.h"

namespace profgrind {

class Tracer {
 public:
  // `reap` is called for each thread that has ended, and returns true if it has reaped that thread.
  Tracer(TracedProcesses& traced, SamplingRates rates, std::function<bool(uint32_t)> reap)
      : traced_(traced), rates_(rates), timers_(traced, rates), reap_(std::move(reap)) {}

  // These throw Error, with advice for the user, if the kernel refuses. A command is held before its exec.
  void seize_command(uint32_t pid);
  void attach(uint32_t pid);
  // Returns when no tracee is left, or after `request_end` and a signal that interrupts its wait.
  void run();

  void set_sampling(bool is_on) { is_sampling_ = is_on; }
  void request_end() { is_ending_ = true; }

 private:
  enum class Wait { handled, nothing, no_tracees };

  Wait handle_next(int options);
  void handle_exit(uint32_t tid, int status);
  void handle_stop(uint32_t tid, int status);
  void handle_signal(uint32_t tid, int signal);
  void handle_event_stop(uint32_t tid, int signal);
  void add_new_thread(uint32_t tid);
  void handle_exec(uint32_t pid);
  void take_sample(uint32_t tid, const siginfo_t& signal);
  void make_calls_and_resume(uint32_t tid);
  void resume_after(uint32_t tid, ThreadTimers::Progress progress);
  void release_all();
  void interrupt_one_thread(const TracedProcess& process);

  TracedProcesses& traced_;
  SamplingRates rates_;
  ThreadTimers timers_;
  std::function<bool(uint32_t)> reap_;
  std::atomic<bool> is_sampling_ = false;
  std::atomic<bool> is_ending_ = false;
  bool is_releasing_ = false;
};

}  // namespace profgrind
