// The processes and threads that are alive at the time of the last record.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/flat_map.h"
#include "capture/address_space.h"
#include "capture/records.h"
#include "capture/start_up_frames.h"
#include "model/profile.h"
#include "unwind/return_path.h"

namespace profgrind {

struct Process {
  struct LiveThread {
    ThreadId row{};
    std::map<std::pair<uint32_t, uint8_t>, uint64_t> event_ids;  // by CPU and event
    StartUpFrames start_up;
  };

  AddressSpace address_space;
  bool is_loading = false;  // it has called exec, and is not known to have reached the new program
  ModuleId generated_code = no_id<ModuleId>;
  // Set while `generated_code` is still the parent's. Most children exec before they need their own.
  std::optional<uint64_t> forked_at;
  // Generated code changes, so these are forgotten now and then.
  FlatMap<std::pair<uint64_t, bool>, ReturnPaths> live_return_paths;
  uint64_t live_return_paths_since = 0;
  std::unordered_map<uint32_t, LiveThread> threads;
};

class Processes {
 public:
  explicit Processes(Table<ThreadId, Thread>& rows) : rows_(rows) {}

  Process& operator[](uint32_t pid) { return processes_[pid]; }
  bool is_alive(uint32_t pid) const { return processes_.contains(pid); }
  Process::LiveThread& thread(uint32_t pid, uint32_t tid);

  void fork(uint32_t pid, uint32_t tid, const ForkRecord& parent, uint64_t time);
  void rename(uint32_t pid, uint32_t tid, const NameRecord& name);
  void exit(uint32_t pid, uint32_t tid);

 private:
  Table<ThreadId, Thread>& rows_;
  std::unordered_map<uint32_t, Process> processes_;
};

}  // namespace profgrind
