// What the ptrace sampler knows of the live processes and threads, and the records that describe them. The
// tracer's thread and the main thread both use it, under its mutex.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "base/file.h"
#include "pgcollect/ptrace_source/memory_map.h"
#include "pgcollect/ptrace_source/obstacles.h"
#include "pgcollect/ptrace_source/remote_calls.h"

namespace profgrind {

struct TracedThread {
  uint32_t pid = 0;
  std::string name = {};
  uint64_t name_read_at = 0;
  std::optional<uint64_t> timer = std::nullopt;
  FileDescriptor trigger = {};  // a perf event that sends the timer's signal at the full rate
  std::optional<Injection> injection = std::nullopt;
  bool is_leaving_exec = false;
  bool is_in_group_stop = false;
  uint64_t stops = 0;  // the number of ptrace stops; the kernel counts each one as a wait
  // A deep stack takes long to copy, so only some of its signals become samples. The time of the others goes
  // to the next sample of a similar depth. The key is the bit width of the stack's size.
  std::map<unsigned, uint64_t> skipped_time = {};
};

struct TracedProcess {
  std::set<uint32_t> tids;
  MemoryMap map = {};
  std::deque<RemoteCall> calls = {};  // waiting for any of its threads to stop
  uint64_t stub = 0;                  // 0 while it is not installed
  bool was_signal_changed = false;
  bool is_being_released = false;  // its timers are being taken away
  bool detaches_after_calls = false;
};

struct TracedProcesses {
  // Adds a record if the thread's name has changed.
  void update_name(uint32_t tid, uint64_t time, bool is_exec = false);
  // There is no exit to record if the thread is replaced by exec.
  void remove_thread(uint32_t tid, std::optional<ExitRecord> exit);
  void note_obstacle(uint32_t pid, Obstacle obstacle) { obstructed[obstacle].insert(pid); }
  bool is_making_calls(const TracedProcess& process) const;

  std::mutex mutex;
  std::map<uint32_t, TracedProcess> processes;
  std::map<uint32_t, TracedThread> threads;
  std::vector<Record> records;
  SampleStore store;
  ObstacleFinder obstacles;
  std::map<Obstacle, std::set<uint32_t>> obstructed;  // the processes that are not sampled, or only in part
  size_t most_triggers = raise_descriptor_limit() / 2;
};

}  // namespace profgrind
