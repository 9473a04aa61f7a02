// Compresses into the gzip format.
#pragma once

#include <string>
#include <string_view>

namespace profgrind {

std::string gzip(std::string_view bytes);

}  // namespace profgrind
