// Reads .pgdata. A damaged or unfinished file gives all that lies before the damage.
#pragma once

#include <string_view>

#include "formats/reading.h"

namespace profgrind {

// Throws Error if the bytes are no recording, or if nothing of it can be kept.
// Unless it `needs_times`, samples that differ in nothing else may share a row.
ProfileContents read_pgdata(std::string_view bytes, bool needs_times = true);

// The overview that ends a finished recording, without unpacking the rest. Nothing if the file has none, has
// no samples, or is damaged anywhere.
std::optional<ProfileContents> read_pgdata_overview(std::string_view bytes);

}  // namespace profgrind
