// Appends the encodings that ByteReader reads.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace profgrind {

class ByteWriter {
 public:
  const std::string& written() const { return bytes_; }

  void clear() { bytes_.clear(); }

  void bytes(std::string_view bytes) { bytes_ += bytes; }

  void little_endian(uint64_t value, size_t width) {
    for (size_t i = 0; i < width; ++i) bytes_ += static_cast<char>(value >> (8 * i));
  }

  void varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }

  void signed_varint(uint64_t twos_complement) {
    auto value = static_cast<int64_t>(twos_complement);
    for (; value < -64 || value > 63; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value & 0x7f);
  }

  void counted_bytes(std::string_view bytes) {
    varint(bytes.size());
    bytes_ += bytes;
  }

  void c_string(std::string_view text) {
    bytes_ += text.substr(0, text.find('\0'));
    bytes_ += '\0';
  }

 private:
  std::string bytes_;
};

}  // namespace profgrind
