// What `go tool pprof` makes of a profile.
#pragma once

#include <map>
#include <string>

#include "tests/support/stacks.h"
#include "tests/support/workspace.h"

namespace profgrind::testing {

// Self and inclusive cost, by function. Those with neither are left out.
using FunctionCosts = std::map<std::string, std::pair<int64_t, int64_t>>;

// In nanoseconds, bytes or counts.
FunctionCosts pprof_top(const Workspace& workspace, const std::string& arguments);
FunctionCosts costs_of(const Stacks& stacks);

}  // namespace profgrind::testing
