// Distinct types for the three kinds of code address: in a process, in a file, and as linked. A file's
// segments convert between the last two.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>

namespace profgrind {

template <class Kind>
struct Address {
  uint64_t value = 0;

  friend auto operator<=>(const Address&, const Address&) = default;
  friend Address operator+(Address address, uint64_t bytes) { return {address.value + bytes}; }
  friend Address operator-(Address address, uint64_t bytes) { return {address.value - bytes}; }
  friend uint64_t operator-(Address later, Address earlier) { return later.value - earlier.value; }
};

using RuntimeAddress = Address<struct InProcess>;
using FileOffset = Address<struct InFile>;
using ElfAddress = Address<struct AsLinked>;

struct ElfRange {
  ElfAddress start;
  ElfAddress end;

  bool contains(ElfAddress address) const { return start <= address && address < end; }
};

// An executable PT_LOAD entry.
struct Segment {
  FileOffset offset;
  ElfAddress address;
  uint64_t size = 0;

  bool operator==(const Segment&) const = default;
};

inline std::optional<ElfAddress> to_elf_address(std::span<const Segment> segments, FileOffset offset) {
  for (const Segment& segment : segments) {
    if (offset - segment.offset < segment.size) return segment.address + (offset - segment.offset);
  }
  return std::nullopt;
}

inline std::optional<FileOffset> to_file_offset(std::span<const Segment> segments, ElfAddress address) {
  for (const Segment& segment : segments) {
    if (address - segment.address < segment.size) return segment.offset + (address - segment.address);
  }
  return std::nullopt;
}

}  // namespace profgrind
