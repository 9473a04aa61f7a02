// Reads the original perfgrind's .pgdata: the kernel's mapping and sample records, with no header.
#pragma once

#include <string_view>

#include "formats/reading.h"

namespace profgrind {

// `modified` is the file's modification time. Returns a description of the damage at which it stopped, or
// nothing.
std::string read_perfgrind(std::string_view bytes, uint64_t modified, const ReadSettings& settings,
                           Recording& recording, SampleSink& sink);

}  // namespace profgrind
