// Makes sure that the collector gets a CPU in time. Among hundreds of busy threads, the fair scheduler can
// make it wait for half a second, while a ring buffer fills in a tenth of that.
#pragma once

#include <string_view>

namespace profgrind {

// Asks that the calling thread be run promptly when it wakes, as far as this user may.
void prefer_prompt_wakeups();

bool may_run_in_real_time();

// Whether autogroup scheduling is in effect, which shares the CPUs among sessions first and threads second.
bool has_autogroup_scheduling();
// Whether a control group shares out the CPUs, which turns autogroup scheduling off. The arguments are the
// contents of the root's cgroup.subtree_control and of /proc/self/cgroup.
bool has_cpu_controller(std::string_view subtree_control, std::string_view own_groups);

// Whether the collector should start its own session: it cannot get real-time priority, but autogroup
// scheduling would give a separate session its share of the CPUs.
bool needs_own_session();

}  // namespace profgrind
