// Reads .pgdata of every released version. A damaged or unfinished file gives all that lies before the
// damage.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/overview.h"

namespace profgrind {

// Gives a description of the damage at which it stopped, or nothing. Throws Error if the bytes are no
// recording.
std::string read_pgdata(std::string_view bytes, Recording& recording, SampleSink& sink);

// Reads the overview that ends a finished recording, and the recording's `info` and `stats`, without
// unpacking the rest. Gives nothing if the file has no overview, has no samples, or is damaged anywhere.
std::optional<Overview> read_pgdata_overview(std::string_view bytes, Recording& recording);

}  // namespace profgrind
