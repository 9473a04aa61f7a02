// Compresses and decompresses gzip data that is entirely in memory.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace profgrind {

std::string gzip(std::string_view bytes);

// The uncompressed size from the gzip trailer: that of the last member, modulo 4 GiB.
size_t stated_gunzipped_size(std::string_view packed);
// Returns true if `packed` is a single complete gzip member that fills `plain` exactly.
bool gunzip(std::string_view packed, std::span<char> plain);

}  // namespace profgrind
