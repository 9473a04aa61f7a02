// Resolves every location of a profile to its frames: function, source file and line.
#pragma once

#include "cli/console.h"
#include "model/profile.h"
#include "pgconvert/symbolize/file_search.h"
#include "pgconvert/symbolize/settings.h"

namespace profgrind {

// A missing or damaged file is reported, and makes the frames less detailed. It is never an error.
void symbolize(Profile& profile, const SymbolizeSettings& settings, FileSearch& search,
               const Console& console);

}  // namespace profgrind
