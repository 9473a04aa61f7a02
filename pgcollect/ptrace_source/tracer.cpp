#include "pgcollect/ptrace_source/tracer.h"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "capture/procfs/running_process.h"
#include "pgcollect/ptrace_source/stack_snapshot.h"
#include "pgcollect/target/child.h"

namespace profgrind {
namespace {

using CallProgress = ThreadTimers::Progress;

constexpr int system_call_stop = SIGTRAP | 0x80;

bool seize(uint32_t tid) {
  return ptrace(PTRACE_SEIZE, tid, 0,
                PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
                    PTRACE_O_TRACESYSGOOD) == 0;
}

[[noreturn]] void fail_to_seize(uint32_t pid, bool is_command) {
  if (is_exiting(pid)) throw Error("process {} has ended", pid);
  if (ProcessStatus(pid).number("TracerPid") != 0) {
    throw Error("process {} is being traced already, as by a debugger", pid);
  }
  const uint64_t scope =
      parse_number(trim(try_read_file("/proc/sys/kernel/yama/ptrace_scope").value_or(""))).value_or(0);
  if (scope > (is_command ? 1 : 0) && geteuid() != 0) {
    throw Error(
        "ptrace is denied: kernel.yama.ptrace_scope is {}; use sudo, or run 'sudo sysctl "
        "kernel.yama.ptrace_scope=0'",
        scope);
  }
  if (!is_command && ProcessStatus(pid).last_number("Uid") != geteuid()) {
    throw Error("process {} is not yours to profile: it is another user's, or has privileges; use sudo", pid);
  }
  throw Error("ptrace is denied; in a container, add '--cap-add SYS_PTRACE'");
}

bool is_stop_signal(int signal) {
  return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

// Tracing wakes a blocked thread even for a signal that the thread ignores. Its system call must not fail
// with EINTR because of that.
void undo_interruption(uint32_t tid) {
  std::optional<ThreadRegisters> registers = ThreadRegisters::read(tid);
  if (registers && registers->undo_interruption()) registers->write(tid);
}

}  // namespace

void Tracer::seize_command(uint32_t pid) {
  if (!seize(pid)) fail_to_seize(pid, true);
  const std::lock_guard lock(traced_.mutex);
  traced_.threads[pid].pid = pid;
  traced_.processes[pid].tids.insert(pid);
}

void Tracer::attach(uint32_t pid) {
  const std::lock_guard lock(traced_.mutex);
  const ProcessStatus status(pid);
  const Obstacle obstacle = traced_.obstacles.find(pid, status);
  // A running process keeps the privileges that it has. If access is denied, the error from PTRACE_SEIZE
  // gives the best explanation.
  if (obstacle != Obstacle::none && obstacle != Obstacle::privileges && obstacle != Obstacle::no_access) {
    return traced_.note_obstacle(pid, obstacle);
  }
  TracedProcess& process = traced_.processes[pid];
  // A thread that starts meanwhile is either found in the next round, or traced from its start.
  for (size_t count = SIZE_MAX; std::exchange(count, process.tids.size()) != process.tids.size();) {
    for (const uint32_t tid : threads_of(pid)) {
      if (process.tids.contains(tid) || !seize(tid)) continue;
      process.tids.insert(tid);
      traced_.threads[tid] = {pid, name_of_thread(tid)};
      timers_.add_thread(tid, ProcessStatus(tid));
    }
  }
  if (process.tids.empty()) {
    traced_.processes.erase(pid);
    // A child may have been started by a parent that is traced already, or may have just ended.
    if (!traced_.processes.empty() &&
        (is_exiting(pid) || ProcessStatus(pid).number("TracerPid") == static_cast<uint64_t>(gettid()))) {
      return;
    }
    fail_to_seize(pid, false);
  }
  process.map.refresh(pid, *process.tids.begin(), now(), traced_.records);
  timers_.add_process(pid, status);
  interrupt_one_thread(process);
}

// One stop is enough to give all threads their timers. A blocked call restarts unnoticed unless it has
// written some data, whereas a running call may be cut short.
void Tracer::interrupt_one_thread(const TracedProcess& process) {
  const auto is_safe = [](uint32_t tid) {
    const std::optional<BlockedCall> call = blocked_call_of(tid);
    return call && !may_return_early(call->number);
  };
  const auto chosen = std::ranges::find_if(process.tids, is_safe);
  ptrace(PTRACE_INTERRUPT, chosen != process.tids.end() ? *chosen : *process.tids.rbegin(), 0, 0);
}

void Tracer::run() {
  while (!is_ending_) {
    if (handle_next(0) == Wait::no_tracees) return;
  }
  release_all();
}

// Removes the timers from every process that outlives the recording. A busy process soon stops for a timer
// signal anyway, so it need not be interrupted.
void Tracer::release_all() {
  constexpr uint64_t natural_stop_timeout = 30 * millisecond;
  const uint64_t start = now();
  is_releasing_ = true;
  for (std::set<uint32_t> interrupted; now() - start < 3 * second;) {
    while (handle_next(WNOHANG) == Wait::handled && now() - start < 3 * second) {
    }
    std::unique_lock lock(traced_.mutex);
    bool is_done = true;
    for (auto& [pid, process] : traced_.processes) {
      if (process.is_being_released && process.calls.empty() && !traced_.is_making_calls(process)) continue;
      if (!process_state(pid)) continue;  // the main thread has reaped the command
      is_done = false;
      if (now() - start > natural_stop_timeout && interrupted.insert(pid).second) {
        interrupt_one_thread(process);
      }
    }
    lock.unlock();
    if (is_done) break;
    usleep(100);
  }
  // A thread may have stopped for a timer's signal just before the end. Detaching would deliver that signal.
  while (handle_next(WNOHANG) == Wait::handled && now() - start < 4 * second) {
  }
}

// With WNOWAIT, a signal stays with its thread until the thread is resumed, so the signal is delivered even
// if the collector dies.
Tracer::Wait Tracer::handle_next(int options) {
  siginfo_t event{};
  if (waitid(P_ALL, 0, &event, options | WEXITED | WSTOPPED | WNOWAIT | __WALL | __WNOTHREAD) != 0) {
    return errno == EINTR ? Wait::nothing : Wait::no_tracees;
  }
  if (event.si_pid == 0) return Wait::nothing;
  const std::lock_guard lock(traced_.mutex);
  const auto tid = static_cast<uint32_t>(event.si_pid);
  event.si_code == CLD_TRAPPED ? handle_stop(tid, event.si_status) : handle_exit(tid, shell_status(event));
  return Wait::handled;
}

void Tracer::handle_exit(uint32_t tid, int status) {
  if (traced_.threads.contains(tid)) traced_.update_name(tid, now());
  // The kernel reports the main thread last, with the status of the process.
  traced_.remove_thread(tid, traced_.processes.contains(tid) ? ExitRecord{status} : ExitRecord());
  if (!reap_(tid)) waitpid(static_cast<pid_t>(tid), nullptr, __WALL | WNOHANG);
}

void Tracer::handle_stop(uint32_t tid, int status) {
  const int signal = status & 0xff;
  const int event = status >> 8;
  // Any other stop is taken off the queue, so that it cannot be mistaken for a signal if the collector dies.
  if (siginfo_t taken{}; event != 0 || signal == system_call_stop) {
    waitid(P_PID, tid, &taken, WSTOPPED | WNOHANG | __WALL);
  }
  if (event == PTRACE_EVENT_EXEC) return handle_exec(tid);
  if (!traced_.threads.contains(tid)) add_new_thread(tid);
  TracedThread& thread = traced_.threads.at(tid);
  ++thread.stops;
  if (event == PTRACE_EVENT_STOP) return handle_event_stop(tid, signal);
  if (event != 0) return static_cast<void>(ptrace(PTRACE_CONT, tid, 0, 0));  // the child has its own stop
  if (signal != system_call_stop) return handle_signal(tid, signal);
  if (std::exchange(thread.is_leaving_exec, false)) return make_calls_and_resume(tid);
  resume_after(tid, thread.injection ? timers_.continue_calls(tid) : CallProgress::idle);
}

void Tracer::handle_signal(uint32_t tid, int signal) {
  TracedThread& thread = traced_.threads.at(tid);
  siginfo_t info{};
  const bool is_timer = signal == timer_signal && ptrace(PTRACE_GETSIGINFO, tid, 0, &info) == 0 &&
                        (info.si_code == POLL_IN || info.si_code == POLL_HUP ||
                         (info.si_code == SI_TIMER && info.si_int == timer_cookie));
  if (is_timer && info.si_code != SI_TIMER) allow_trigger_signals(thread.trigger, 1);
  if (is_timer) return thread.injection ? resume_after(tid, CallProgress::calling) : take_sample(tid, info);
  if (thread.injection) {
    timers_.postpone_calls(tid);
    ptrace(PTRACE_INTERRUPT, tid, 0, 0);  // it stops again as soon as the signal has been delivered
  }
  if (!is_stop_signal(signal)) undo_interruption(tid);
  ptrace(PTRACE_CONT, tid, 0, signal);
}

// A new thread's first stop, an interrupt that was asked for, or the start or end of a job-control stop.
void Tracer::handle_event_stop(uint32_t tid, int signal) {
  TracedThread& thread = traced_.threads.at(tid);
  if (thread.injection) timers_.postpone_calls(tid);
  const bool was_stopped = std::exchange(thread.is_in_group_stop, is_stop_signal(signal));
  if (!was_stopped && !thread.is_in_group_stop) undo_interruption(tid);
  make_calls_and_resume(tid);
}

void Tracer::make_calls_and_resume(uint32_t tid) {
  const uint32_t pid = traced_.threads.at(tid).pid;
  if (is_releasing_ && !traced_.processes.at(pid).is_being_released) timers_.remove_all(pid);
  resume_after(tid, timers_.begin_calls(tid));
}

void Tracer::resume_after(uint32_t tid, CallProgress progress) {
  TracedThread& thread = traced_.threads.at(tid);
  const TracedProcess& process = traced_.processes.at(thread.pid);
  const bool is_last_call = thread.injection && thread.injection->call().kind == RemoteCall::Kind::exec_again;
  if (process.detaches_after_calls && (progress != CallProgress::calling || is_last_call)) {
    traced_.remove_thread(tid, ExitRecord());
    ptrace(PTRACE_DETACH, tid, 0, 0);
  } else if (progress == CallProgress::calling) {
    ptrace(PTRACE_SYSCALL, tid, 0, 0);
  } else if (progress == CallProgress::idle && thread.is_in_group_stop) {
    ptrace(PTRACE_LISTEN, tid, 0, 0);
  } else {
    // The kernel restarts an interrupted call, and renews a job-control stop, only where it handles signals.
    if (progress == CallProgress::finished) ptrace(PTRACE_INTERRUPT, tid, 0, 0);
    ptrace(PTRACE_CONT, tid, 0, 0);
  }
}

// A new thread's first stop may be reported before its parent's, so all information about it comes from
// /proc.
void Tracer::add_new_thread(uint32_t tid) {
  const ProcessStatus status(tid);
  const auto pid = static_cast<uint32_t>(status.last_number("Tgid").value_or(tid));
  const auto parent = static_cast<uint32_t>(pid == tid ? status.number("PPid") : pid);
  const auto original = traced_.processes.find(parent);
  const bool has_parent = original != traced_.processes.end();
  const uint64_t time = now();
  traced_.threads[tid] = {pid, std::string(status["Name"])};
  if (has_parent) {
    traced_.records.push_back({time, pid, tid, ForkRecord{parent, *original->second.tids.begin()}});
  }
  TracedProcess& process = traced_.processes[pid];
  process.tids.insert(tid);
  if (pid == tid && has_parent) process.map = original->second.map;
  if (pid == tid) process.was_signal_changed = !has_parent || original->second.was_signal_changed;
  if (!has_parent) {
    traced_.records.push_back({time, pid, tid, NameRecord{traced_.threads[tid].name}});
    process.map.refresh(pid, tid, time, traced_.records);
  }
  if (!is_releasing_) timers_.add_thread(tid, status);
}

// Exec has ended the other threads and deleted all timers.
void Tracer::handle_exec(uint32_t pid) {
  const bool was_signal_changed = traced_.processes[pid].was_signal_changed;
  for (const uint32_t tid : std::set(traced_.processes[pid].tids)) traced_.remove_thread(tid, std::nullopt);
  TracedProcess& process = traced_.processes[pid] = {.tids = {pid}, .was_signal_changed = was_signal_changed};
  traced_.threads[pid] = {.pid = pid, .is_leaving_exec = true};
  const uint64_t time = now();
  traced_.update_name(pid, time, true);
  traced_.records.push_back({time, pid, pid, CommandRecord{command_of(pid)}});
  process.map.refresh(pid, pid, time, traced_.records);
  const ProcessStatus status(pid);
  if (const Obstacle obstacle = traced_.obstacles.find(pid, status); obstacle != Obstacle::none) {
    traced_.note_obstacle(pid, obstacle);
    process.detaches_after_calls = true;
    timers_.remove_all(pid);
    // The traced exec has already run without the program's privileges. Repeating the exec untraced grants
    // them.
    if (obstacle == Obstacle::privileges) process.calls.push_back({RemoteCall::Kind::exec_again});
  } else if (!is_releasing_) {
    timers_.add_thread(pid, status);
    timers_.add_process(pid, status);
  }
  ptrace(PTRACE_SYSCALL, pid, 0, 0);  // calls can be made only once exec has returned
}

void Tracer::take_sample(uint32_t tid, const siginfo_t& signal) {
  TracedThread& thread = traced_.threads.at(tid);
  const uint32_t pid = thread.pid;
  MemoryMap& map = traced_.processes.at(pid).map;
  const std::optional<ThreadRegisters> registers = ThreadRegisters::read(tid);
  const bool is_from_timer = signal.si_code == SI_TIMER;
  const bool in_kernel = registers && is_from_timer && registers->is_in_system_call(tid);
  // If a trigger event samples user space, the timer is needed only for the time in system calls.
  if (!registers || !is_sampling_ || (is_from_timer && thread.trigger && !in_kernel)) {
    return make_calls_and_resume(tid);
  }
  const uint64_t time = now();
  if (!map.has_code_at(registers->ip()) || !map.stack_above(registers->sp())) {
    map.refresh(pid, tid, time, traced_.records);
  }
  const uint64_t depth = map.stack_above(registers->sp()).value_or(MemoryMap::StackExtent{0, false}).size;
  const auto [skipped, is_first] =
      thread.skipped_time.try_emplace(static_cast<unsigned>(std::bit_width(depth)));
  skipped->second += is_from_timer ? (1 + static_cast<uint64_t>(signal.si_overrun)) * rates_.timer_interval
                                   : rates_.trigger_period;
  // Copying takes about a nanosecond for every two bytes, and should stay below a fortieth of the thread's
  // time.
  if (!is_first && skipped->second < depth * 20) return make_calls_and_resume(tid);

  Registers values{};
  const std::span<uint64_t> used = std::span(values).first(registers->architecture().ip + 1U);
  registers->copy_by_dwarf_number(used);
  SampleRecord sample = take_snapshot(tid, registers->architecture(), used, map, traced_.store);
  sample.in_kernel = in_kernel;
  sample.period = std::exchange(skipped->second, 0);
  // The rest is done while the thread runs again.
  const bool needs_name = time - thread.name_read_at > 50 * millisecond;
  make_calls_and_resume(tid);
  if (map.is_due(time)) map.refresh(pid, tid, time, traced_.records);
  if (needs_name) traced_.update_name(tid, time);
  traced_.records.push_back({time, pid, tid, std::move(sample)});
}

}  // namespace profgrind
