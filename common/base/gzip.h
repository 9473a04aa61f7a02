// The gzip format, all at once.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace profgrind {

std::string gzip(std::string_view bytes);

// What the last member says of its own size, modulo 4 GiB.
size_t stated_gunzipped_size(std::string_view packed);
// False unless the bytes are one whole member, of exactly that size.
bool gunzip(std::string_view packed, std::span<char> plain);

}  // namespace profgrind
