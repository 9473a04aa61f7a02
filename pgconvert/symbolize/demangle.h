// Linkage names of C++ and Rust, as people read them.
#pragma once

#include <string>
#include <string_view>

#include "pgconvert/symbolize/settings.h"

namespace profgrind {

// A name that is not mangled stays as it is. A trailing @plt is kept.
std::string demangle(std::string_view linkage_name, NameStyle style);

// The same text for all linkage names of one source function. A constructor or destructor has several, and
// gcc gives its inlined copies yet another. A deleting destructor, which calls the ordinary one, stays apart.
std::string source_identity(const std::string& linkage_name);

}  // namespace profgrind
