// Which functions a user's regular expression means.
#pragma once

#include "base/pattern.h"
#include "model/profile.h"
#include "model/short_name.h"

namespace profgrind {

// The name counts both as it is shown and, as in pprof, without template arguments and parameters.
inline bool matches_name(const Pattern& pattern, const Function& function) {
  if (pattern.is_found_in(function.name)) return true;
  return function.name.find_first_of("(<") != std::string::npos &&
         pattern.is_found_in(shorten(function.name));
}

}  // namespace profgrind
