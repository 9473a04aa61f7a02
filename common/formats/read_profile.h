// Reads a profile in any format, which is recognised by its contents.
#pragma once

#include <string>

#include "base/console.h"
#include "base/input.h"
#include "formats/reading.h"

namespace profgrind {

// The path may be "-", or a directory from `perf record --threads`. Errors and warnings name the file.
// `open_binary` is for the formats whose stacks have yet to be unwound.
Profile read_profile(const std::string& path, const Console& console,
                     const OpenBinary& open_binary = open_recorded_binary);

// `directory` is the one that `input` lies in, if that was given in its place.
ProfileContents read_profile(Input& input, const OpenBinary& open_binary, const std::string& directory = "");

// For messages.
std::string name_of_input(const std::string& path);

}  // namespace profgrind
