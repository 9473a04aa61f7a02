// Shortens and decorates names for display.
#pragma once

#include <string>
#include <string_view>

namespace profgrind {

// Removes the template arguments and parameters from the name of a C++ or Rust function.
std::string shorten(std::string_view name);

// Returns [libc.so.6] for libc.so.6. A name such as [vdso] stays as it is.
std::string in_brackets(std::string_view name);

}  // namespace profgrind
