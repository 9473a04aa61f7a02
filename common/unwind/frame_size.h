// Finds how far the stack pointer is below the frame pointer, by following a function's instructions from its
// start. Unwind information does not say, since it describes such a frame by the frame pointer alone.
#pragma once

#include <cstdint>

#include "model/address.h"
#include "unwind/code_source.h"
#include "unwind/registers.h"

namespace profgrind {

// The bounds differ in a function that realigns its stack. After `alloca`, there is no upper bound.
struct FrameSize {
  static constexpr int64_t unbounded = INT64_MAX;

  int64_t least = 0;
  int64_t most = unbounded;

  bool operator==(const FrameSize&) const = default;
};

// `next` is the next instruction to run.
FrameSize find_frame_size(ElfRange function, ElfAddress next, const CodeSource& code,
                          const Architecture& architecture);

}  // namespace profgrind
