// Differences. The base's samples are in the profile, marked and negated, so that sums are differences and
// both sides can still be shown.
#pragma once

#include <vector>

#include "model/profile.h"

namespace profgrind {

// Leaves the base's samples without all other values, which are then the input's own.
void compare_only(Profile& profile, const std::vector<size_t>& values);
// Scales the input, as pprof does, so that each of its totals is the base's.
void normalize(Profile& profile);
// Drops the stacks, by function, in which the value has not grown.
void drop_negative(Profile& profile, size_t value);

// What shares are relative to, for each value: the base's total, or without one the sum of all magnitudes.
std::vector<int64_t> reference_totals(const Profile& profile);

int64_t total_of_base(const Profile& profile, size_t value);

}  // namespace profgrind
