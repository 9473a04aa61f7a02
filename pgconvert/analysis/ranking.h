// Which functions a table, listing or graph shows, and under which names.
#pragma once

#include <string>
#include <vector>

#include "pgconvert/analysis/report.h"

namespace profgrind {

// Whether the function is a root that --by has added. Such roots are ranked by their inclusive cost.
bool is_group(const Report& report, FunctionId function);

// The functions that have a cost, sorted by the magnitude of their self or inclusive cost. Only the first
// `ranked_count` are guaranteed to be sorted.
std::vector<FunctionId> functions_by_cost(const Report& report, size_t ranked_count = SIZE_MAX);

// The rows of the function table. In a comparison, these are the functions with a cost on either side, and
// changes that lie within noise come last.
std::vector<FunctionId> table_functions(const Report& report, size_t ranked_count = SIZE_MAX);
// The change that a comparison's table shows: of the self cost, or with --cum of the inclusive cost.
const Change& ranked_change(const Report& report, FunctionId function);

// The functions with a cost that --list, --disasm or --callers asks for. Throws Error if there are none.
std::vector<FunctionId> listed_functions(const Report& report);

// If the name is too long, removes its template arguments and parameters. If it is still too long, removes
// its middle.
std::string abbreviate(const std::string& name, size_t longest);
// Abbreviates the names, and appends a number to those that become equal.
std::vector<std::string> display_names(const Report& report, const std::vector<FunctionId>& functions,
                                       size_t longest);

}  // namespace profgrind
