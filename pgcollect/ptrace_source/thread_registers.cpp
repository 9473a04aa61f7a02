#include "pgcollect/ptrace_source/thread_registers.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>

#include "base/byte_writer.h"
#include "capture/procfs/live_process.h"

namespace profgrind {
namespace {

using namespace std::string_view_literals;

// In the order of SystemCall.
constexpr std::array<uint64_t, 5> call_numbers{SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
                                               SYS_rt_sigaction, SYS_execve};

std::string words(std::initializer_list<uint64_t> values, size_t width) {
  ByteWriter out;
  for (const uint64_t value : values) out.little_endian(value, width);
  return out.written();
}

}  // namespace

bool may_return_early(uint64_t number) {
  constexpr std::array numbers =
      std::to_array<uint64_t>({SYS_write, SYS_writev, SYS_sendto, SYS_sendmsg, SYS_sendfile, SYS_splice});
  return std::ranges::count(numbers, number) != 0;
}

#if defined(__x86_64__)

namespace {

constexpr uint64_t red_zone = 128;
constexpr uint64_t no_call = UINT64_MAX;
// The kernel's internal error numbers for a call that must be restarted: ERESTARTSYS, ERESTARTNOHAND and
// ERESTART_RESTARTBLOCK.
constexpr int64_t first_restart_error = 512;
constexpr int64_t restart_unless_handled = 514;
constexpr int64_t restart_by_block = 516;

// The calls that the kernel does not restart by itself, and that do nothing before they fail with EINTR. The
// socket calls behave so when the socket has a timeout.
bool is_restartable(uint64_t number) {
  constexpr uint64_t io_uring_enter = 426;
  constexpr uint64_t epoll_pwait2 = 441;
  constexpr std::array numbers = std::to_array<uint64_t>(
      {SYS_epoll_wait, SYS_epoll_pwait, epoll_pwait2, SYS_rt_sigtimedwait, SYS_semop, SYS_semtimedop,
       SYS_io_getevents, io_uring_enter, SYS_accept, SYS_accept4, SYS_read, SYS_readv, SYS_recvfrom,
       SYS_recvmsg, SYS_recvmmsg, SYS_write, SYS_writev, SYS_sendto, SYS_sendmsg});
  return std::ranges::count(numbers, number) != 0;
}

}  // namespace

// PTRACE_GETREGS gives the 64-bit layout for 32-bit programs too.
std::optional<ThreadRegisters> ThreadRegisters::read(uint32_t tid) {
  ThreadRegisters registers;
  return ptrace(PTRACE_GETREGS, tid, 0, &registers.values_) == 0 ? std::optional(registers) : std::nullopt;
}

void ThreadRegisters::write(uint32_t tid) const {
  ptrace(PTRACE_SETREGS, tid, 0, &values_);
}

const Architecture& ThreadRegisters::architecture() const {
  constexpr uint64_t code_segment_32 = 0x23;
  return values_.cs == code_segment_32 ? x86_32 : x86_64;
}

uint64_t ThreadRegisters::sp() const {
  return values_.rsp;
}

uint64_t ThreadRegisters::ip() const {
  return values_.rip;
}

void ThreadRegisters::set_ip(uint64_t address) {
  values_.rip = address;
}

void ThreadRegisters::copy_by_dwarf_number(std::span<uint64_t> out) const {
  const user_regs_struct& r = values_;
  if (&architecture() == &x86_32) {
    std::ranges::copy(std::array{r.rax, r.rcx, r.rdx, r.rbx, r.rsp, r.rbp, r.rsi, r.rdi, r.rip}, out.begin());
    return;
  }
  std::ranges::copy(std::array{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10,
                               r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
                    out.begin());
}

bool ThreadRegisters::is_in_system_call(uint32_t) const {
  return static_cast<int32_t>(values_.orig_rax) >= 0;
}

int64_t ThreadRegisters::call_result() const {
  return &architecture() == &x86_32 ? static_cast<int32_t>(values_.rax) : static_cast<int64_t>(values_.rax);
}

bool ThreadRegisters::undo_interruption() {
  // epoll_wait, epoll_pwait, epoll_pwait2 and the two rt_sigtimedwait calls.
  constexpr std::array<uint64_t, 5> numbers_32{256, 319, 441, 177, 421};
  const bool may_restart = &architecture() == &x86_32 ? std::ranges::count(numbers_32, values_.orig_rax) != 0
                                                      : is_restartable(values_.orig_rax);
  if (!may_restart || call_result() != -EINTR) return false;
  values_.rax = static_cast<uint64_t>(-restart_unless_handled);
  return true;
}

std::string_view ThreadRegisters::call_stub() const {
  // int $0x80; pop eax, ebx, ecx, edx, esi; ret $128
  if (&architecture() == &x86_32) return "\xcd\x80\x58\x5b\x59\x5a\x5e\xc2\x80\x00"sv;
  // syscall; pop rax, rdi, rsi, rdx, r10, rcx, r11; ret $128
  return "\x0f\x05\x58\x5f\x5e\x5a\x41\x5a\x59\x41\x5b\xc2\x80\x00"sv;
}

std::string ThreadRegisters::return_frame() const {
  user_regs_struct r = values_;
  const bool is_32_bit = &architecture() == &x86_32;
  // The stub bypasses the kernel's restart of an interrupted call, so the stub must return to the system call
  // instruction itself.
  if (const int64_t error = -call_result();
      is_in_system_call(0) && error >= first_restart_error && error <= restart_by_block) {
    r.rax = error != restart_by_block ? r.orig_rax : is_32_bit ? 0 : SYS_restart_syscall;
    r.rip -= 2;
  }
  return is_32_bit ? words({r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rip}, 4)
                   : words({r.rax, r.rdi, r.rsi, r.rdx, r.r10, r.rcx, r.r11, r.rip}, 8);
}

uint64_t ThreadRegisters::frame_address() const {
  return sp() - red_zone - return_frame().size();
}

ThreadRegisters ThreadRegisters::for_call(uint64_t stub, SystemCall call,
                                          const std::array<uint64_t, 4>& arguments) const {
  constexpr std::array<uint64_t, 5> call_numbers_32{259, 260, 263, 174, 11};
  ThreadRegisters result = *this;
  user_regs_struct& r = result.values_;
  r.rip = stub;
  r.rsp = frame_address();
  r.orig_rax = no_call;
  if (&architecture() == &x86_32) {
    r.rax = call_numbers_32.at(static_cast<size_t>(call));
    std::tie(r.rbx, r.rcx, r.rdx, r.rsi) = std::tuple_cat(arguments);
  } else {
    r.rax = call_numbers.at(static_cast<size_t>(call));
    std::tie(r.rdi, r.rsi, r.rdx, r.r10) = std::tuple_cat(arguments);
  }
  return result;
}

#elif defined(__aarch64__)

std::optional<ThreadRegisters> ThreadRegisters::read(uint32_t tid) {
  ThreadRegisters registers;
  iovec buffer{&registers.values_, sizeof registers.values_};
  // A 32-bit program has a smaller register set, and is not supported.
  const bool is_read =
      ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &buffer) == 0 && buffer.iov_len == sizeof registers.values_;
  return is_read ? std::optional(registers) : std::nullopt;
}

void ThreadRegisters::write(uint32_t tid) const {
  user_regs_struct copy = values_;
  iovec buffer{&copy, sizeof copy};
  ptrace(PTRACE_SETREGSET, tid, NT_PRSTATUS, &buffer);
}

const Architecture& ThreadRegisters::architecture() const {
  return aarch64;
}

uint64_t ThreadRegisters::sp() const {
  return values_.sp;
}

uint64_t ThreadRegisters::ip() const {
  return values_.pc;
}

void ThreadRegisters::set_ip(uint64_t address) {
  values_.pc = address;
}

void ThreadRegisters::copy_by_dwarf_number(std::span<uint64_t> out) const {
  std::ranges::copy(values_.regs, out.begin());
  out[aarch64.sp] = values_.sp;
  out[aarch64.ip] = values_.pc;
}

// At a signal-delivery stop, the kernel no longer has the system call's number. So this checks whether the
// previous instruction is `svc`.
bool ThreadRegisters::is_in_system_call(uint32_t tid) const {
  return read_process_memory(tid, {values_.pc - 4}, 4) == call_stub().substr(0, 4);
}

int64_t ThreadRegisters::call_result() const {
  return static_cast<int64_t>(values_.regs[0]);
}

// The result has overwritten the call's first argument, which ptrace cannot recover on this processor.
bool ThreadRegisters::undo_interruption() {
  return false;
}

// The jump back needs a register, and uses x16, which any function call may clobber.
std::string_view ThreadRegisters::call_stub() const {
  // svc #0; ldp x0, x1, [sp], #16; ldp x2, x3, [sp], #16; ldp x8, x16, [sp], #16; br x16
  return "\x01\x00\x00\xd4\xe0\x07\xc1\xa8\xe2\x0f\xc1\xa8\xe8\x43\xc1\xa8\x00\x02\x1f\xd6"sv;
}

std::string ThreadRegisters::return_frame() const {
  const auto& x = values_.regs;
  return words({x[0], x[1], x[2], x[3], x[8], values_.pc}, 8);
}

uint64_t ThreadRegisters::frame_address() const {
  return sp() - return_frame().size();
}

ThreadRegisters ThreadRegisters::for_call(uint64_t stub, SystemCall call,
                                          const std::array<uint64_t, 4>& arguments) const {
  ThreadRegisters result = *this;
  result.values_.pc = stub;
  result.values_.sp = frame_address();
  result.values_.regs[8] = call_numbers.at(static_cast<size_t>(call));
  std::ranges::copy(arguments, result.values_.regs);
  return result;
}

#endif

}  // namespace profgrind
