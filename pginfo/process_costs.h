// Finds the costliest processes of a profile, which pginfo lists.
#pragma once

#include <vector>

#include "model/profile.h"

namespace profgrind {

struct ProcessCost {
  ProcessId process{};
  int64_t cost = 0;  // in the unit of the profile's default value type
};

// Returns at most ten processes, the costliest first. Processes without a positive cost are left out.
std::vector<ProcessCost> costliest_processes(const Profile& profile);

}  // namespace profgrind
