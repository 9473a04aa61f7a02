// How long records may wait, so that they can be handled together.
#pragma once

#include <algorithm>
#include <chrono>

#include "base/clock.h"

namespace profgrind {

// Long batches are cheaper, since they find their tables in the processor's cache. But some things can be
// read only while a process lives, and a young process may not live long, so the interval starts short.
inline std::chrono::milliseconds batch_interval(uint64_t start_time, bool needs_fresh_records) {
  return std::chrono::milliseconds(
      std::clamp<uint64_t>((now() - start_time) / millisecond / 8, 2, needs_fresh_records ? 40 : 200));
}

}  // namespace profgrind
