// Reads gperftools' profiles: CPU profiles, which are binary, and heap, growth and contention profiles.
// jemalloc's heap dumps descend from them, and are read here too.
#pragma once

#include <string_view>

#include "base/input.h"
#include "formats/gperftools/gperftools_stacks.h"
#include "formats/reading.h"

namespace profgrind {

// `modified` is the file's modification time.
ProfileContents read_gperftools_cpu(std::string_view bytes, uint64_t modified, AddressNames names = {});
ProfileContents read_gperftools_text(Input& input, AddressNames names = {});
// What `google-pprof --raw` and `jeprof --raw` write: a list of names, and then one of the other profiles.
ProfileContents read_symbolized_profile(Input& input, size_t largest_size);

}  // namespace profgrind
