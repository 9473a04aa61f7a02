// Reads pprof's profile.proto.
#pragma once

#include <string_view>

#include "formats/reading.h"

namespace profgrind {

// `modified` is the file's modification time.
ProfileContents read_pprof(std::string_view bytes, uint64_t modified);

}  // namespace profgrind
