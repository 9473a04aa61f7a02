// Translates the source paths in debug information to paths on the user's machine.
#pragma once

#include <span>
#include <string>

#include "pgconvert/symbolize/settings.h"

namespace profgrind {

// Normalizes `.` and `..` in the path, and applies the mapping with the longest matching prefix.
std::string local_source_path(const std::string& path, std::span<const SourceMapping> source_map);

}  // namespace profgrind
