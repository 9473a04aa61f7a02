// Reads a profile in any format, which is recognised by its contents.
#pragma once

#include <string>

#include "base/input.h"
#include "cli/console.h"
#include "formats/reading.h"

namespace profgrind {

// The path may be "-", or a directory from `perf record --threads`. Errors and warnings name the file.
Profile read_profile(const std::string& path, const Console& console, const ReadSettings& settings);
// Reads only what pginfo needs, so the returned profile may lack its samples.
std::pair<Profile, Overview> read_overview(const std::string& path, const Console& console);

ProfileContents read_profile(Input& input, const ReadSettings& settings);

// Returns the name that messages use for the input.
std::string name_of_input(const std::string& path);

}  // namespace profgrind
