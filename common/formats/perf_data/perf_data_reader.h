// Reads perf's perf.data, in its file, pipe and directory forms.
#pragma once

#include "base/input.h"
#include "formats/reading.h"

namespace profgrind {

// Returns a description of the damage at which it stopped, or nothing.
std::string read_perf_data(Input& input, const ReadSettings& settings, Recording& recording,
                           SampleSink& sink);

}  // namespace profgrind
