// Repairs text for the output formats that require valid UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace profgrind {

// Replaces each invalid sequence with U+FFFD.
std::string valid_utf8(std::string_view bytes);

}  // namespace profgrind
