// Matches the functions of several builds of a program, and of several formats' accounts of one build.
#pragma once

#include "cli/console.h"
#include "model/profile.h"

namespace profgrind {

// For a symbolized sum of profiles. Afterwards, a function is the same one in all of them.
void match_builds(Profile& profile, const Console& console);

}  // namespace profgrind
