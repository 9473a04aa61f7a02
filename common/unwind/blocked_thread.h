// Recovers the frame pointer of a thread that was not stopped. Of a blocked thread, the kernel tells only the
// stack pointer and the instruction pointer.
#pragma once

#include <vector>

#include "unwind/unwinder.h"

namespace profgrind {

// Like `unwind`. If a frame needs the frame pointer and that is unknown, this goes on only where the code and
// the stack leave exactly one value for it.
Unwound unwind_recovering_frame_pointer(const ThreadState& thread, ProcessCode& code,
                                        std::vector<UnwoundFrame>& frames);

}  // namespace profgrind
