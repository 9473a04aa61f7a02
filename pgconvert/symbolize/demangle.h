// Demangles C++, Rust, D and OCaml names.
#pragma once

#include <string>
#include <string_view>

#include "pgconvert/symbolize/settings.h"

namespace profgrind {

// A name that is not mangled stays as it is. A trailing @plt is kept.
std::string demangle(std::string_view linkage_name, NameStyle style);

// Returns the same key for all linkage names of one source function, such as the variants of a constructor. A
// deleting destructor gets a key of its own, because it calls the ordinary one.
std::string source_identity(const std::string& linkage_name);

}  // namespace profgrind
