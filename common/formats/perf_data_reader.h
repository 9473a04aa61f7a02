// Reads perf's perf.data, in its file, pipe and directory forms.
#pragma once

#include <string>

#include "base/input.h"
#include "formats/reading.h"

namespace profgrind {

// `directory` is the one that holds `input` as `data`, or empty.
ProfileContents read_perf_data(Input& input, const std::string& directory, const OpenBinary& open_binary);

}  // namespace profgrind
