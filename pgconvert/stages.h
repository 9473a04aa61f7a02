// The stages of a conversion, as the command line asks for them. Symbolizing lies between the first two.
#pragma once

#include "pgconvert/options.h"
#include "pgconvert/symbolize/file_search.h"

namespace profgrind {

// Reads every input, selects from it and adds it to the others.
Profile load(const ConvertOptions& options, FileSearch& search, const Console& console);
// Matches builds, compares, filters and shapes.
Background transform(Profile& profile, const ConvertOptions& options, const Console& console);
void write_report(Profile& profile, Background background, const ConvertOptions& options, FileSearch& search,
                  const Console& console);

}  // namespace profgrind
