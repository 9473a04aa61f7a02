// Reads gperftools' profiles: CPU profiles, which are binary, and heap, growth and contention profiles.
#pragma once

#include <string_view>

#include "base/input.h"
#include "formats/reading.h"

namespace profgrind {

// `modified` is the time of the file.
ProfileContents read_gperftools_cpu(std::string_view bytes, uint64_t modified);
ProfileContents read_gperftools_text(Input& input);

}  // namespace profgrind
