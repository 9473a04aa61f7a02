// Follows forks, execs, renames, exits and mappings. It knows the address space of every live process, and
// keeps the recording's tables of processes and threads up to date.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "base/flat_map.h"
#include "base/small_vector.h"
#include "capture/address_space.h"
#include "capture/jit/jit_watcher.h"
#include "capture/module_catalog.h"
#include "capture/records.h"
#include "capture/start_up_frames.h"
#include "model/recording.h"
#include "unwind/return_path.h"

namespace profgrind {

struct LiveThread {
  ThreadId row{};
  bool has_inherited_name = false;
  StartUpFrames start_up;
  // The thread's previous stack, root first. The next stack usually starts with the same frames, whose nodes
  // can then be reused without a lookup.
  struct KnownFrame {
    UnwoundFrame frame;
    StackId stack;
  };
  std::vector<KnownFrame> last_frames;
  StackId last_root{};
  uint64_t last_layout = 0;
};

struct LiveProcess {
  ProcessId row{};
  bool has_samples = false;
  AddressSpace address_space;
  uint64_t layout = 0;      // a version number of the address space, unique across processes
  bool is_loading = false;  // the process has called exec, but may not have reached the new program yet
  ModuleId generated_code = no_id<ModuleId>;
  // Set while `generated_code` is still the parent's. Most children exec before they need their own.
  std::optional<uint64_t> forked_at;
  // How to unwind generated code, derived from its instructions. That code changes, so the cache expires.
  FlatMap<std::pair<uint64_t, bool>, ReturnPaths> live_return_paths;
  uint64_t live_return_paths_since = 0;
  std::unordered_map<uint32_t, LiveThread> threads;
  std::optional<int> exit_status;  // valid only once all threads have ended
};

// The process and thread that a record is about, and the record's time since the recording began.
struct Task {
  uint32_t pid = 0;
  uint32_t tid = 0;
  uint64_t time = 0;
};

class ProcessTracker {
 public:
  // `jit` is null if the processes ran on another machine, so that their JIT files are not here.
  ProcessTracker(Recording& recording, ModuleCatalog& modules, JitWatcher* jit)
      : recording_(recording), modules_(modules), jit_(jit) {}

  void fork(Task child, const ForkRecord& parent);
  void rename(Task task, const NameRecord& name);
  void set_command(Task task, const CommandRecord& command);
  void exit(Task task, const ExitRecord& exit);
  void map(Task task, const MappingRecord& mapping);

  // Returns the process and the thread that a sample belongs to, and adds them if they are new.
  std::pair<LiveProcess&, LiveThread&> sampled(Task task);
  const LiveProcess* find(uint32_t pid) const;
  ThreadId row_of(Task task) { return thread(process(task), task).row; }
  // Per-CPU events can still sample a thread for a moment after its exit. Returns the row of such a thread.
  std::optional<ThreadId> row_if_ended(uint32_t tid) const;
  // The thread row for time that cannot be attributed to one thread. The row still identifies the process or
  // thread if the recording has only one.
  ThreadId unknown_thread();
  // Closes the binaries that no live process has mapped, and forgets the threads that ended a while ago.
  void release_unused();
  void forget_last_stacks();

 private:
  LiveProcess& process(Task task);
  LiveThread& thread(LiveProcess& process, Task task);
  void exec(Task task);
  void end_process(uint32_t pid, uint64_t time);
  ModuleId generated_code(LiveProcess& process, Task task);

  Recording& recording_;
  ModuleCatalog& modules_;
  JitWatcher* jit_;
  std::unordered_map<uint32_t, LiveProcess> processes_;
  std::unordered_map<uint32_t, ThreadId> ended_threads_;
  uint64_t last_exit_ = 0;
  uint64_t layouts_ = 0;
};

}  // namespace profgrind
