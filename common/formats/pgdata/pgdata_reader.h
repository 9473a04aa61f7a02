// Reads .pgdata of every released version. From a damaged or unfinished file, everything before the damage is
// read.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/overview.h"

namespace profgrind {

// Returns a description of the damage at which it stopped, or nothing. Throws Error if the bytes are not a
// recording.
std::string read_pgdata(std::string_view bytes, Recording& recording, SampleSink& sink);

// Reads the overview that ends a finished recording, and the recording's `info` and `stats`, without
// unpacking the rest. Returns nothing if the file has no overview, has no samples, or is damaged anywhere.
std::optional<Overview> read_pgdata_overview(std::string_view bytes, Recording& recording);

}  // namespace profgrind
