// Reads the text that `perf script` prints.
#pragma once

#include "base/input.h"
#include "formats/reading.h"

namespace profgrind {

ProfileContents read_perf_script(Input& input, const ReadSettings& settings);

}  // namespace profgrind
