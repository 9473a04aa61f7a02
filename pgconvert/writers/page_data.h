// The data of the report page. pgconvert/page/profile.js reads it, and describes it.
#pragma once

#include <string>

#include "pgconvert/analysis/report.h"

namespace profgrind {

// Names, source and figures, as JSON.
std::string describe_for_page(const Report& report);
// Frames, the stack tree and the samples, as varints.
std::string encode_for_page(const Report& report);

}  // namespace profgrind
