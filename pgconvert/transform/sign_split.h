// Makes a difference fit for KCachegrind, which has no negative costs.
#pragma once

#include "model/profile.h"

namespace profgrind {

// A value X that has negatives becomes X_after and X_before. If it is the default value, X_increase takes its
// place before them, and has as each function's self cost what that has grown by.
void split_by_sign(Profile& profile);

}  // namespace profgrind
