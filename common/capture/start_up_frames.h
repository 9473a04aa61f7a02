// Completes stacks that the kernel's frame-pointer chain has followed into the C library's start-up code,
// which often keeps no frame pointer. The remaining one or two frames exist as long as their thread does, so
// they can be read from its memory at any time.
#pragma once

#include <map>
#include <vector>

#include "unwind/unwinder.h"

namespace profgrind {

// Each thread has its own instance.
class StartUpFrames {
 public:
  // Appends the callers of the last frame, if they are the start of the thread.
  bool complete(uint32_t tid, const ThreadState& thread, const Unwound& unwound, ProcessCode& code,
                std::vector<UnwoundFrame>& frames);

 private:
  std::map<uint64_t, std::vector<UnwoundFrame>> callers_;  // by return address; empty if not start-up code
};

}  // namespace profgrind
