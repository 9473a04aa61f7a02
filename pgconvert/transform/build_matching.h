// Matches the functions of several builds of a program, or of one build in profiles of several formats.
#pragma once

#include "cli/console.h"
#include "model/profile.h"

namespace profgrind {

// The profile must be a symbolized sum of profiles. Afterwards, each function has the same id in all of them.
// Returns false if nothing changed.
bool match_builds(Profile& profile, const Console& console);

}  // namespace profgrind
