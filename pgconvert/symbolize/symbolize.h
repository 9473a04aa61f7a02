// Gives every location of a profile its frames.
#pragma once

#include "cli/console.h"
#include "model/profile.h"
#include "pgconvert/symbolize/file_search.h"
#include "pgconvert/symbolize/settings.h"

namespace profgrind {

// Missing or damaged files cost detail, and a message; they never fail it.
void symbolize(Profile& profile, const SymbolizeSettings& settings, FileSearch& search,
               const Console& console);

}  // namespace profgrind
