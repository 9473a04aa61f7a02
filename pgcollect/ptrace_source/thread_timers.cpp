#include "pgcollect/ptrace_source/thread_timers.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "pgcollect/perf_source/ring_set.h"

namespace profgrind {
namespace {

using Kind = RemoteCall::Kind;

bool has_timer_signal(const ProcessStatus& status, std::string_view mask) {
  return (parse_number(status[mask], 16).value_or(0) >> (timer_signal - 1) & 1) != 0;
}

// The kernel aborts a restartable sequence, as tcmalloc uses them, when its thread has been off the CPU. It
// would miss that if the thread resumed in the stub, so the thread is moved to the abort handler here.
void abort_restartable_sequence(uint32_t tid, ThreadRegisters& registers) {
  constexpr int get_rseq_configuration = 0x420f;  // since Linux 5.13
  std::array<uint64_t, 3> configuration{};
  if (syscall(SYS_ptrace, get_rseq_configuration, tid, sizeof configuration, configuration.data()) <= 0) {
    return;
  }
  const auto word_at = [&](uint64_t address) {
    uint64_t word = 0;
    read_process_memory(tid, {address}, {reinterpret_cast<char*>(&word), sizeof word});
    return word;
  };
  // These are the offsets in `struct rseq` and `struct rseq_cs`.
  const uint64_t sequence = configuration[0] == 0 ? 0 : word_at(configuration[0] + 8);
  if (sequence != 0 && registers.ip() - word_at(sequence + 8) < word_at(sequence + 16)) {
    registers.set_ip(word_at(sequence + 24));
  }
}

}  // namespace

FileDescriptor open_trigger(uint32_t tid, uint64_t period) {
  perf_event_attr attributes = idle_event();
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  attributes.sample_period = period;
  FileDescriptor event = open_event(attributes, tid, -1);
  const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(tid)};
  const bool is_ready = event && fcntl(event.get(), F_SETOWN_EX, &owner) == 0 &&
                        fcntl(event.get(), F_SETSIG, timer_signal) == 0 &&
                        fcntl(event.get(), F_SETFL, O_ASYNC) == 0;
  return is_ready ? std::move(event) : FileDescriptor();
}

void allow_trigger_signals(const FileDescriptor& trigger, int count) {
  ioctl(trigger.get(), PERF_EVENT_IOC_REFRESH, count);
}

void ThreadTimers::add_process(uint32_t pid, const ProcessStatus& status) {
  if (has_timer_signal(status, "SigIgn") || has_timer_signal(status, "SigCgt")) return;
  TracedProcess& process = traced_.processes.at(pid);
  process.calls.push_front({Kind::ignore_signal});
  process.was_signal_changed = true;
}

void ThreadTimers::add_thread(uint32_t tid, const ProcessStatus& status) {
  traced_.processes.at(traced_.threads.at(tid).pid)
      .calls.push_back({Kind::create_timer, tid, status.last_number("NSpid").value_or(tid)});
}

void ThreadTimers::remove_all(uint32_t pid) {
  TracedProcess& process = traced_.processes.at(pid);
  process.is_being_released = true;
  std::erase_if(process.calls, [](const RemoteCall& call) { return call.kind != Kind::delete_timer; });
  for (const uint32_t tid : process.tids) {
    TracedThread& thread = traced_.threads.at(tid);
    thread.trigger = {};
    if (thread.timer) {
      process.calls.push_back({Kind::delete_timer, 0, *std::exchange(thread.timer, std::nullopt)});
    }
  }
  // Setting SIG_IGN once more discards any pending timer signal, which would be fatal under the default
  // action.
  if (process.was_signal_changed && has_timer_signal(ProcessStatus(pid), "SigIgn")) {
    process.calls.insert(process.calls.end(), {{Kind::ignore_signal}, {Kind::restore_signal}});
  }
}

ThreadTimers::Progress ThreadTimers::begin_calls(uint32_t tid) {
  TracedThread& thread = traced_.threads.at(tid);
  TracedProcess& process = traced_.processes.at(thread.pid);
  // The calls that release a process must be made in their order, so only one thread makes them.
  if (process.calls.empty() || (process.is_being_released && traced_.is_making_calls(process))) {
    return Progress::idle;
  }
  std::optional<ThreadRegisters> registers = ThreadRegisters::read(tid);
  // The thread may have installed a seccomp filter at any time.
  if (!registers || traced_.obstacles.has_own_seccomp_filter(ProcessStatus(tid))) {
    if (registers || !is_exiting(tid)) {
      traced_.note_obstacle(thread.pid, registers ? Obstacle::seccomp : Obstacle::no_access);
    }
    process.calls.clear();
    return Progress::idle;
  }
  if (process.stub == 0) process.stub = install_stub(tid, *registers, process.map.vdso_end()).value_or(0);
  if (process.stub == 0) {
    traced_.note_obstacle(thread.pid, Obstacle::no_access);
    process.calls.clear();
    return Progress::idle;
  }
  abort_restartable_sequence(tid, *registers);
  thread.injection.emplace(tid, *registers, process.stub, rates_.timer_interval);
  return next_call(tid);
}

ThreadTimers::Progress ThreadTimers::continue_calls(uint32_t tid) {
  TracedThread& thread = traced_.threads.at(tid);
  Injection& injection = thread.injection.value();
  if (!std::exchange(injection.has_entered_call, true)) return Progress::calling;
  take_result(traced_.processes.at(thread.pid), injection.call(), injection.result());
  return next_call(tid);
}

ThreadTimers::Progress ThreadTimers::next_call(uint32_t tid) {
  TracedThread& thread = traced_.threads.at(tid);
  TracedProcess& process = traced_.processes.at(thread.pid);
  Injection& injection = thread.injection.value();
  while (!process.calls.empty()) {
    const RemoteCall call = process.calls.front();
    process.calls.pop_front();
    if (injection.prepare(call)) return Progress::calling;
    take_result(process, call, -EFAULT);
  }
  injection.restore();
  thread.injection.reset();
  if (process.is_being_released && !traced_.is_making_calls(process)) {
    remove_stub(tid, std::exchange(process.stub, 0));
  }
  return Progress::finished;
}

void ThreadTimers::postpone_calls(uint32_t tid) {
  TracedThread& thread = traced_.threads.at(tid);
  const Injection injection = std::exchange(thread.injection, std::nullopt).value();
  traced_.processes.at(thread.pid).calls.push_front(injection.call());
  injection.restore();
}

void ThreadTimers::take_result(TracedProcess& process, const RemoteCall& call, int64_t result) {
  if (call.kind != Kind::create_timer) return;
  const auto thread = traced_.threads.find(call.tid);
  const bool is_wanted = thread != traced_.threads.end() && !process.is_being_released;
  if (result < 0) {
    if (is_wanted && !is_exiting(call.tid)) traced_.note_obstacle(thread->second.pid, Obstacle::no_timer);
    return;
  }
  const auto timer = static_cast<uint64_t>(result);
  process.calls.push_front({is_wanted ? Kind::start_timer : Kind::delete_timer, call.tid, timer});
  if (!is_wanted) return;
  thread->second.timer = timer;
  if (rates_.trigger_period == 0 || traced_.threads.size() > traced_.most_triggers) return;
  thread->second.trigger = open_trigger(call.tid, rates_.trigger_period);
  allow_trigger_signals(thread->second.trigger, 2);
}

}  // namespace profgrind
