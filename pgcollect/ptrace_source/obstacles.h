// Detects the programs that tracing would break. The sampler does not trace those, and reports why.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>

#include "capture/procfs/live_process.h"

namespace profgrind {

enum class Obstacle : uint8_t { none, debugger, leak_sanitizer, privileges, seccomp, no_access, no_timer };

// Completes the sentence "It was not sampled, because it ...".
std::string_view describe(Obstacle obstacle);

class ObstacleFinder {
 public:
  ObstacleFinder();

  // Whether the thread has a seccomp filter that the collector does not have. Such a filter cannot be read,
  // and may kill the thread for the system calls that the sampler injects.
  bool has_own_seccomp_filter(const ProcessStatus& status) const;
  Obstacle find(uint32_t pid, const ProcessStatus& status);

 private:
  ProcessStatus own_status_;
  std::map<std::tuple<dev_t, ino_t, uint64_t>, Obstacle> by_program_;
};

// Whether the collector's own seccomp filter, which a command inherits, allows the calls that the sampler
// makes.
bool may_create_timers();

}  // namespace profgrind
