// Watches the processes that a recording was started for: whether they live, and what CPU time they use.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "capture/procfs/live_process.h"

namespace profgrind {

struct CpuUse {
  uint64_t user = 0;
  uint64_t system = 0;
};

class Targets {
 public:
  explicit Targets(const std::vector<uint32_t>& pids) {
    for (const uint32_t pid : pids) {
      const ProcessState state = process_state(pid).value_or(ProcessState{.has_ended = true});
      targets_.push_back({pid, state, state});
    }
  }

  // A process's times go with it when it is reaped, so call this often.
  void update() {
    for (Target& target : targets_) {
      if (target.last.has_ended) continue;
      target.last.has_ended = true;
      target.last = process_state(target.pid).value_or(target.last);
    }
  }

  bool all_ended() const {
    return std::ranges::all_of(targets_, [](const Target& target) { return target.last.has_ended; });
  }

  CpuUse cpu_use() const {
    CpuUse use;
    for (const Target& target : targets_) {
      use.user += target.last.user_time - target.first.user_time;
      use.system += target.last.system_time - target.first.system_time;
    }
    return use;
  }

 private:
  struct Target {
    uint32_t pid;
    ProcessState first;
    ProcessState last;
  };

  std::vector<Target> targets_;
};

}  // namespace profgrind
