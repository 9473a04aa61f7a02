// Operations on a comparison. The base's rows are in the same profile as the input's, marked and negated, so
// that sums are differences and both sides can still be shown.
#pragma once

#include <vector>

#include "model/profile.h"

namespace profgrind {

// Divides each side by the number of runs that were added up in it. The profile must be symbolized.
void average_runs(Profile& profile, size_t input_runs, size_t base_runs);
// Sets all other values of the base to 0, so that they show the input's own numbers.
void compare_only(Profile& profile, const std::vector<size_t>& values);
// Scales the input, as pprof does, so that each of its totals is the base's.
void normalize(Profile& profile);
// Drops the stacks in which the value has not grown. Stacks with the same functions count as one.
void drop_negative(Profile& profile, size_t value);

// What shares are relative to, for each value: the base's total, or without one the sum of all magnitudes.
std::vector<int64_t> reference_totals(const Profile& profile);

int64_t total_of_base(const Profile& profile, size_t value);

}  // namespace profgrind
