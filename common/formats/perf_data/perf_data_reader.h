// Reads perf's perf.data, in its file, pipe and directory forms.
#pragma once

#include "base/input.h"
#include "formats/reading.h"

namespace profgrind {

ProfileContents read_perf_data(Input& input, const ReadSettings& settings);

}  // namespace profgrind
