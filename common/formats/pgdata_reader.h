// Reads .pgdata. A damaged or unfinished file gives all that lies before the damage.
#pragma once

#include <string_view>

#include "formats/reading.h"

namespace profgrind {

// Throws Error if the bytes are no recording, or if nothing of it can be kept.
ProfileContents read_pgdata(std::string_view bytes);

}  // namespace profgrind
