// The registers of a thread that is stopped by ptrace. This is the only part of the ptrace sampler that
// depends on the processor architecture.
#pragma once

#include <sys/user.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "unwind/registers.h"

namespace profgrind {

// The system calls that the sampler makes in a traced thread.
enum class SystemCall : uint8_t { timer_create, timer_settime, timer_delete, rt_sigaction, execve };

class ThreadRegisters {
 public:
  // Returns nothing if the thread is gone, or runs code of a kind that cannot be sampled.
  static std::optional<ThreadRegisters> read(uint32_t tid);
  void write(uint32_t tid) const;

  const Architecture& architecture() const;
  uint64_t sp() const;
  uint64_t ip() const;
  void set_ip(uint64_t address);
  // `out` has `architecture().ip + 1` elements.
  void copy_by_dwarf_number(std::span<uint64_t> out) const;

  // Whether the thread is on its way back from a system call.
  bool is_in_system_call(uint32_t tid) const;
  int64_t call_result() const;
  // Some calls, such as epoll_wait, fail with EINTR whenever their thread is woken. This makes such a call
  // start again, unless a signal handler is run. Returns whether the registers were changed.
  bool undo_interruption();

  // Machine code that makes one system call, reloads the registers from `return_frame`, and jumps back. If
  // the collector dies during a call, the thread therefore still resumes correctly.
  std::string_view call_stub() const;
  // The saved registers that the stub expects at `frame_address`, which lies below the red zone.
  std::string return_frame() const;
  uint64_t frame_address() const;
  // Returns the registers with which the thread runs the stub at address `stub`, and so makes the call.
  ThreadRegisters for_call(uint64_t stub, SystemCall call, const std::array<uint64_t, 4>& arguments) const;

 private:
  user_regs_struct values_{};
};

// Whether a blocked system call with this number may have transferred some data, and would return early if
// its thread were stopped.
bool may_return_early(uint64_t number);

}  // namespace profgrind
