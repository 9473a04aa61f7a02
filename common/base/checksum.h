// The CRC-32 of zlib, gzip and .gnu_debuglink.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <string_view>

namespace profgrind {

inline uint32_t checksum(std::string_view bytes, uint32_t so_far = 0) {
  return static_cast<uint32_t>(crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace profgrind
