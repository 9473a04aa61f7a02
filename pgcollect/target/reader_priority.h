// Gets the collector its turn on a CPU. Among hundreds of busy threads, the fair scheduler lets even the most
// favoured one wait for half a second, and a ring lasts a tenth of that.
#pragma once

namespace profgrind {

// Asks that the calling thread be run promptly when it wakes, as far as this user may.
void prefer_prompt_wakeups();

// Whether the kernel shares the CPUs out among sessions before threads.
bool schedules_by_sessions();

// Whether prompt wakeups fall short here, while a session of its own would get the collector its turn.
bool needs_own_session();

}  // namespace profgrind
