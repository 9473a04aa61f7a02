// Chooses how long records may wait, so that they can be processed in batches.
#pragma once

#include <algorithm>
#include <chrono>

#include "base/clock.h"

namespace profgrind {

// Large batches are cheaper, because the lookup tables stay in the CPU cache. But some data can be read only
// while a process is alive, and a new process may exit soon, so the interval starts short.
inline std::chrono::milliseconds batch_interval(uint64_t start_time, bool needs_fresh_records) {
  return std::chrono::milliseconds(
      std::clamp<uint64_t>((now() - start_time) / millisecond / 8, 2, needs_fresh_records ? 40 : 200));
}

}  // namespace profgrind
