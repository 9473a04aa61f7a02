// Gets the collector its turn on a CPU. Among hundreds of busy threads, the fair scheduler lets even the most
// favoured one wait for half a second, and a ring lasts a tenth of that.
#pragma once

namespace profgrind {

// Asks that the calling thread be run promptly when it wakes, as far as this user may.
void prefer_prompt_wakeups();

// Whether that falls short here, while the kernel shares the CPUs out among sessions before threads.
bool needs_own_session();

}  // namespace profgrind
