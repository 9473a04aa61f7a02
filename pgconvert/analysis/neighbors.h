// The direct callers and callees of functions.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "pgconvert/analysis/report.h"

namespace profgrind {

struct Neighbor {
  FunctionId function{};
  int64_t cost = 0;  // of the stacks that hold this call, each counted once
};

// Both lists have the costliest first.
struct Neighbors {
  std::vector<Neighbor> callers;
  std::vector<Neighbor> callees;
};

std::map<FunctionId, Neighbors> find_neighbors(const Report& report, std::span<const FunctionId> functions);

}  // namespace profgrind
