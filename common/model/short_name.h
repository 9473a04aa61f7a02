// The names of C++ and Rust functions, without template arguments and parameters.
#pragma once

#include <string>
#include <string_view>

namespace profgrind {

std::string shorten(std::string_view name);

}  // namespace profgrind
