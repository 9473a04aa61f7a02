// Reads pprof's profile.proto.
#pragma once

#include <string_view>

#include "formats/reading.h"

namespace profgrind {

// `modified` is the time of the file.
ProfileContents read_pprof(std::string_view bytes, uint64_t modified);

}  // namespace profgrind
