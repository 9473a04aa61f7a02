#include "pgcollect/target/command_lines.h"

#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"

namespace profgrind {

void CommandLines::add_exec(uint32_t pid, uint64_t time, const std::string& name) {
  // The records of different CPUs come in any order.
  if (Exec& exec = unread_[pid]; time > exec.time) exec = {time, name};
}

void CommandLines::read(std::vector<Record>& records) {
  std::erase_if(unread_, [&](const auto& entry) {
    const auto& [pid, exec] = entry;
    std::vector<std::string> words = command_of(pid);
    if (words.empty()) return is_exiting(pid);
    // If the name has changed, the process may have called exec again, and the arguments would be another
    // program's.
    if (name_of_thread(pid) == exec.name) {
      records.push_back({exec.time + 1, pid, pid, CommandRecord{std::move(words)}});
    }
    return true;
  });
}

}  // namespace profgrind
