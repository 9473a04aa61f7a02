// Makes a stopped thread run system calls for the sampler, and then puts it back as it was. Nothing is loaded
// into the program: the calls go through a few bytes of code in the unused end of its vdso.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pgcollect/ptrace_source/thread_registers.h"

namespace profgrind {

// The timers' signal. glibc, musl and Go reserve it, and keep it unblocked when a program blocks all signals.
// While no handler is installed it is set to be ignored, so the timers are harmless if the collector dies.
inline constexpr int timer_signal = 33;
// Distinguishes the signals of the sampler's timers from all other signals.
inline constexpr int timer_cookie = 0x70676364;

struct RemoteCall {
  enum class Kind : uint8_t {
    ignore_signal,
    restore_signal,
    create_timer,
    start_timer,
    delete_timer,
    exec_again
  };

  Kind kind{};
  uint32_t tid = 0;       // the thread that a timer is for
  uint64_t argument = 0;  // for create_timer, that thread's id in its own namespace; otherwise the timer's id
};

// Write the system call stub into the process, and remove it again. `vdso_end` is the end of the vdso's
// mapping. `install_stub` returns the stub's address, or nothing if the memory is in use or cannot be
// written.
std::optional<uint64_t> install_stub(uint32_t tid, const ThreadRegisters& registers, uint64_t vdso_end);
void remove_stub(uint32_t tid, uint64_t stub);

class Injection {
 public:
  // `timer_interval` is in nanoseconds of CPU time.
  Injection(uint32_t tid, const ThreadRegisters& original, uint64_t stub, uint64_t timer_interval)
      : tid_(tid), original_(original), stub_(stub), timer_interval_(timer_interval) {}

  // Sets up the thread so that it makes the call when it is resumed. Returns false if its stack cannot be
  // written.
  bool prepare(const RemoteCall& call);
  // Call this at the stop where the call returns. Returns a negative error number, or the timer's id for
  // create_timer.
  int64_t result() const;
  void restore() const { original_.write(tid_); }

  const RemoteCall& call() const { return call_; }

  bool has_entered_call = false;

 private:
  uint64_t data_address(size_t size) const { return (original_.frame_address() - size) & ~uint64_t{15}; }

  uint32_t tid_;
  ThreadRegisters original_;
  uint64_t stub_;
  uint64_t timer_interval_;
  RemoteCall call_;
};

}  // namespace profgrind
