// Text for the formats that demand UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace profgrind {

// Bytes that are no UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view bytes);

}  // namespace profgrind
