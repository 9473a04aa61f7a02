// Reads values from the front of a byte string. Reading past the end throws Error.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "base/error.h"

namespace profgrind {

class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  size_t size() const { return rest_.size(); }
  std::string_view rest() const { return rest_; }

  std::string_view bytes(uint64_t count) {
    if (count > rest_.size()) fail_short();
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  void skip(uint64_t count) { bytes(count); }

  // Reads a number or a plain struct in this machine's byte order and layout.
  template <class Plain>
  Plain native() {
    static_assert(std::is_trivially_copyable_v<Plain>);
    Plain value;
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

  uint8_t byte() { return native<uint8_t>(); }

  uint64_t little_endian(size_t width) {
    const std::string_view digits = bytes(width);
    uint64_t value = 0;
    for (size_t i = width; i-- > 0;) value = value << 8 | static_cast<uint8_t>(digits[i]);
    return value;
  }

  // Unsigned LEB128.
  uint64_t varint() {
    if (!rest_.empty() && static_cast<uint8_t>(rest_.front()) < 0x80) return byte();
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint8_t digit = byte();
      value |= uint64_t{digit & 0x7fU} << shift;
      if (digit < 0x80) return value;
    }
    throw Error("a number is too long");
  }

  // Signed LEB128. The result is in two's complement, so it can be added to an unsigned number.
  uint64_t signed_varint() {
    const size_t before = size();
    const uint64_t value = varint();
    const size_t bits = 7 * (before - size());
    return bits < 64 && (value >> (bits - 1)) != 0 ? value | ~uint64_t{0} << bits : value;
  }

  std::string_view counted_bytes() { return bytes(varint()); }

  std::string_view c_string() {
    const std::string_view text = bytes(rest_.find('\0'));
    skip(1);
    return text;
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void fail_short() { throw Error("the data ends too soon"); }

  std::string_view rest_;
};

}  // namespace profgrind
