#include "capture/wait_kinds.h"

#include <sys/syscall.h>

#include <algorithm>
#include <optional>

namespace profgrind {
namespace {

using enum PseudoFrame;

struct BlockingCall {
  uint64_t number;
  std::string_view name;
  PseudoFrame kind;  // `blocked` if the kind depends on the calling functions
};

#define CALL(name, kind)    \
  BlockingCall {            \
    SYS_##name, #name, kind \
  }

constexpr std::array blocking_calls{
    CALL(futex, blocked),
    CALL(semop, blocked),
    CALL(semtimedop, blocked),
    CALL(flock, lock),
    CALL(fcntl, lock),
    CALL(nanosleep, sleeping),
    CALL(clock_nanosleep, sleeping),
    CALL(epoll_pwait, sleeping),
    CALL(ppoll, sleeping),
    CALL(pselect6, sleeping),
    CALL(accept, sleeping),
    CALL(accept4, sleeping),
    CALL(wait4, sleeping),
    CALL(waitid, sleeping),
    CALL(rt_sigsuspend, sleeping),
    CALL(rt_sigtimedwait, sleeping),
    CALL(msgrcv, sleeping),
    CALL(mq_timedreceive, sleeping),
    CALL(read, input_output),
    CALL(readv, input_output),
    CALL(pread64, input_output),
    CALL(preadv, input_output),
    CALL(write, input_output),
    CALL(writev, input_output),
    CALL(pwrite64, input_output),
    CALL(pwritev, input_output),
    CALL(recvfrom, input_output),
    CALL(recvmsg, input_output),
    CALL(recvmmsg, input_output),
    CALL(sendto, input_output),
    CALL(sendmsg, input_output),
    CALL(sendmmsg, input_output),
    CALL(sendfile, input_output),
    CALL(splice, input_output),
    CALL(copy_file_range, input_output),
    CALL(connect, input_output),
    CALL(fsync, input_output),
    CALL(fdatasync, input_output),
    CALL(sync_file_range, input_output),
    CALL(sync, input_output),
    CALL(syncfs, input_output),
    CALL(msync, input_output),
    CALL(openat, input_output),
    CALL(close, input_output),
    CALL(newfstatat, input_output),
    CALL(statx, input_output),
    CALL(getdents64, input_output),
    CALL(unlinkat, input_output),
    CALL(ftruncate, input_output),
    CALL(fallocate, input_output),
    CALL(io_getevents, input_output),
    CALL(io_uring_enter, input_output),
#ifdef __x86_64__
    CALL(epoll_wait, sleeping),
    CALL(poll, sleeping),
    CALL(select, sleeping),
    CALL(pause, sleeping),
    CALL(open, input_output),
    CALL(unlink, input_output),
    CALL(rename, input_output),
#endif
};

#undef CALL

// Parts of linkage names, from libc, C++, Rust, Abseil, Go, Java and PostgreSQL. Mutexes and condition
// variables block in the same system call.
constexpr auto sleeping_functions = std::to_array<std::string_view>(
    {"cond_wait", "cond_timedwait", "cond_clockwait", "condition_variable", "Condvar", "CondVar",
     "pthread_join", "clockjoin", "barrier_wait", "futex_unsigned_base", "Parker", "6thread4park",
     "runtime.notesleep", "runtime.notetsleep"});
constexpr auto locking_functions = std::to_array<std::string_view>(
    {"mutex_lock", "mutex_timedlock", "mutex_clocklock", "mutex_cond_lock", "lll_lock_wait", "rwlock",
     "lock_contended", "lock_slow", "lock_shared_slow", "lock_exclusive_slow", "LockSlow", "SlowLock",
     "__cxa_guard_acquire", "runtime.lock", "LWLockAcquire"});

std::optional<PseudoFrame> kind_shown_by(std::string_view function) {
  const auto is_part = [&](std::string_view part) { return function.find(part) != function.npos; };
  if (std::ranges::any_of(sleeping_functions, is_part)) return sleeping;
  return std::ranges::any_of(locking_functions, is_part) ? std::optional(lock) : std::nullopt;
}

// libc's wrapper of a system call is named after the call, as in read, __libc_read and __GI___libc_read.
bool wraps(std::string_view function, std::string_view call) {
  return function == call || (function.starts_with("__") && function.ends_with(call) &&
                              function[function.size() - call.size() - 1] == '_');
}

}  // namespace

std::string_view name_of_system_call(uint64_t number) {
  const auto found = std::ranges::find(blocking_calls, number, &BlockingCall::number);
  return found == blocking_calls.end() ? std::string_view() : found->name;
}

PseudoFrame kind_of_wait(std::string_view system_call, const CodeTables& code, StackId stack) {
  const auto name_at = [&](StackId node) -> std::string_view {
    return code.symbols[code.locations[code.stacks[node].location].symbol].name;
  };
  const auto call = std::ranges::find_if(blocking_calls, [&](const BlockingCall& known) {
    return system_call.empty() ? wraps(name_at(stack), known.name) : system_call == known.name;
  });
  if (call != blocking_calls.end() && call->kind != blocked) return call->kind;
  constexpr int most_frames_searched = 8;
  for (int depth = 0; depth < most_frames_searched && stack != no_id<StackId>; ++depth) {
    if (const std::optional<PseudoFrame> kind = kind_shown_by(name_at(stack))) return *kind;
    stack = code.stacks[stack].parent;
  }
  return blocked;
}

}  // namespace profgrind
