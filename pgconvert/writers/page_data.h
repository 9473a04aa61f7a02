// Builds the data that is embedded in the HTML report page. pgconvert/page/profile.js reads the data and
// documents its layout.
#pragma once

#include <string>

#include "pgconvert/analysis/report.h"

namespace profgrind {

// Returns the names, source text and summary figures, as JSON.
std::string describe_for_page(const Report& report);
// Returns the frames, the stack tree and the samples, encoded as varints.
std::string encode_for_page(const Report& report);

}  // namespace profgrind
