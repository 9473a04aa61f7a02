// The processes that pginfo lists.
#pragma once

#include <vector>

#include "model/profile.h"

namespace profgrind {

struct ProcessCost {
  ProcessId process{};
  int64_t cost = 0;  // in the profile's default value
};

// At most ten, the costliest first.
std::vector<ProcessCost> costliest_processes(const Profile& profile);

}  // namespace profgrind
