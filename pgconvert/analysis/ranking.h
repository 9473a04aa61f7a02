// Which functions a table, listing or graph shows, and under which names.
#pragma once

#include <string>
#include <vector>

#include "pgconvert/analysis/report.h"

namespace profgrind {

// The functions with a cost, by the magnitude of their self or inclusive cost.
// Only the first `ranked_count` are in that order.
std::vector<FunctionId> functions_by_cost(const Report& report, size_t ranked_count = SIZE_MAX);

// Of those, the ones that the settings ask to list. Throws Error if there are none.
std::vector<FunctionId> listed_functions(const Report& report);

// Those names that are too long lose their template arguments and parameters, then their middle. They stay
// different from each other.
std::vector<std::string> display_names(const Report& report, const std::vector<FunctionId>& functions,
                                       size_t longest);

}  // namespace profgrind
