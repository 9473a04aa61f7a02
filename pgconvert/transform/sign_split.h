// Prepares a comparison for formats without negative costs, such as callgrind.
#pragma once

#include "model/profile.h"

namespace profgrind {

// A value that has negative numbers is replaced by its parts `after` and `before`. The default value also
// gets a part `increase` before those, in which a function's self cost is the growth of its self cost.
void split_by_sign(Profile& profile);

}  // namespace profgrind
