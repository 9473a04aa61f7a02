// Matches the functions of several builds of a program, or of one build in profiles of several formats.
#pragma once

#include "cli/console.h"
#include "model/profile.h"

namespace profgrind {

// For a symbolized sum of profiles. Afterwards, a function has one id in all of them. False if nothing
// changed.
bool match_builds(Profile& profile, const Console& console);

}  // namespace profgrind
