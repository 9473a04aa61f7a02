// The CRC-32 of zlib, gzip and .gnu_debuglink.
#pragma once

#include <libdeflate.h>

#include <cstdint>
#include <string_view>

namespace profgrind {

inline uint32_t checksum(std::string_view bytes, uint32_t so_far = 0) {
  return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

}  // namespace profgrind
