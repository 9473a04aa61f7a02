#include "model/processes.h"

namespace profgrind {

void rename_thread(Table<ProcessId, Process>& processes, Thread& thread, const std::string& name,
                   bool keeps_old_name) {
  std::vector<std::string>& former = thread.former_names;
  if (keeps_old_name && !thread.name.empty() && former.size() < most_former_names) {
    former.push_back(thread.name);
  }
  std::erase(former, thread.name = name);
  if (Process& process = processes[thread.process]; process.pid == thread.tid) {
    process.name = name;
    process.former_names = former;
  }
}

ThreadId ThreadInterner::add(const Process& process, Thread thread) {
  const auto [process_id, is_new_process] = process_ids_.try_emplace(process);
  if (is_new_process) process_id->second = processes_.add(process);
  thread.process = process_id->second;
  const auto [thread_id, is_new_thread] = thread_ids_.try_emplace(thread);
  if (is_new_thread) thread_id->second = threads_.add(thread);
  return thread_id->second;
}

}  // namespace profgrind
