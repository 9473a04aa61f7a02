#include "pgcollect/ptrace_source/traced_processes.h"

#include <algorithm>

#include "base/clock.h"
#include "capture/procfs/running_process.h"

namespace profgrind {

void TracedProcesses::update_name(uint32_t tid, uint64_t time, bool is_exec) {
  TracedThread& thread = threads.at(tid);
  thread.name_read_at = time;
  const std::string name = name_of_thread(tid);
  if (is_exec || (!name.empty() && name != thread.name)) {
    records.push_back({time, thread.pid, tid, NameRecord{thread.name = name, is_exec}});
  }
}

bool TracedProcesses::is_making_calls(const TracedProcess& process) const {
  return std::ranges::any_of(process.tids,
                             [&](uint32_t tid) { return threads.at(tid).injection.has_value(); });
}

void TracedProcesses::remove_thread(uint32_t tid, std::optional<ExitRecord> exit) {
  const auto removed = threads.extract(tid);
  if (!removed) return;
  const TracedThread& thread = removed.mapped();
  records.push_back({now(), thread.pid, tid, SwitchRecord{.is_out = false}});  // ends its last wait
  if (exit) records.push_back({now(), thread.pid, tid, *exit});
  TracedProcess& process = processes[thread.pid];
  process.tids.erase(tid);
  // A timer outlives its thread, and counts against the user's limit on pending signals.
  if (thread.timer) process.calls.push_back({RemoteCall::Kind::delete_timer, 0, *thread.timer});
  if (process.tids.empty()) processes.erase(thread.pid);
}

}  // namespace profgrind
