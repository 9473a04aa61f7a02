#include "pgcollect/target/newcomers.h"

#include "base/clock.h"

namespace profgrind {

void Newcomers::notice(uint32_t pid, uint64_t time) {
  if (known_.contains(pid)) return;
  uint64_t& first = first_seen_.try_emplace(pid, time).first->second;
  first = std::min(first, time);
}

std::vector<Newcomers::Sighting> Newcomers::find(std::span<const Record> records, uint64_t complete_before) {
  for (const Record& record : records) {
    const auto* name = std::get_if<NameRecord>(&record.body);
    if (const auto* fork = std::get_if<ForkRecord>(&record.body)) {
      notice(fork->parent_pid, record.time);
      if (record.pid != fork->parent_pid) known_.insert(record.pid);
    } else if (name != nullptr && name->is_exec) {
      known_.insert(record.pid);
    } else if (std::holds_alternative<ExitRecord>(record.body)) {
      if (record.tid == record.pid) ended_.push_back({record.pid, record.time});
    } else if (name != nullptr || std::holds_alternative<SampleRecord>(record.body) ||
               std::holds_alternative<SwitchRecord>(record.body) ||
               std::holds_alternative<MappingRecord>(record.body)) {
      notice(record.pid, record.time);
    }
  }

  std::vector<Sighting> found;
  std::erase_if(first_seen_, [&](const auto& entry) {
    if (entry.second > complete_before) return false;
    if (known_.insert(entry.first).second) found.push_back({entry.first, entry.second});
    return true;
  });
  // A process is still sampled for a while after the record of its exit.
  for (; !ended_.empty() && ended_.front().time + 5 * second < complete_before; ended_.pop_front()) {
    known_.erase(ended_.front().pid);
  }
  return found;
}

}  // namespace profgrind
