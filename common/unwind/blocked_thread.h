// Recovers the frame pointer of a thread that was not stopped. For a blocked thread, /proc reports only the
// stack pointer and the instruction pointer.
#pragma once

#include <vector>

#include "unwind/unwinder.h"

namespace profgrind {

// Like `unwind`. If a frame needs the unknown frame pointer, unwinding continues only if the code and the
// stack allow exactly one value for it.
Unwound unwind_recovering_frame_pointer(const ThreadState& thread, ProcessCode& code,
                                        std::vector<UnwoundFrame>& frames);

}  // namespace profgrind
