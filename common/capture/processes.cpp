#include "capture/processes.h"

namespace profgrind {

Process::LiveThread& Processes::thread(uint32_t pid, uint32_t tid) {
  const auto [found, is_new] = processes_[pid].threads.try_emplace(tid);
  if (is_new) found->second.row = rows_.add({pid, tid, ""});
  return found->second;
}

void Processes::fork(uint32_t pid, uint32_t tid, const ForkRecord& parent, uint64_t time) {
  std::string name = rows_[thread(parent.parent_pid, parent.parent_tid).row].name;
  if (pid != parent.parent_pid) {
    const Process& original = processes_[parent.parent_pid];
    Process& child = processes_[pid] = {};
    if (parent.copies_mappings) {
      child.address_space = original.address_space;
      child.generated_code = original.generated_code;
    }
    if (child.generated_code != no_id<ModuleId>) child.forked_at = original.forked_at.value_or(time);
  }
  rename(pid, tid, {std::move(name)});
}

void Processes::rename(uint32_t pid, uint32_t tid, const NameRecord& name) {
  if (name.is_exec) (processes_[pid] = {}).is_loading = true;
  const auto [found, is_new] = processes_[pid].threads.try_emplace(tid);
  if (is_new || rows_[found->second.row].name != name.name) {
    found->second.row = rows_.add({pid, tid, name.name});
  }
}

void Processes::exit(uint32_t pid, uint32_t tid) {
  auto& threads = processes_[pid].threads;
  threads.erase(tid);
  if (threads.empty()) processes_.erase(pid);
}

}  // namespace profgrind
