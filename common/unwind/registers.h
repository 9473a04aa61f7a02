// The general registers of a thread, by DWARF number, for x86-64 and i386.
#pragma once

#include <array>
#include <cstdint>

namespace profgrind {

struct Architecture {
  uint8_t word_size;
  uint8_t sp;
  uint8_t fp;
  uint8_t ip;  // also the number of general registers
  uint32_t callee_saved;
};

inline constexpr Architecture x86_64{.word_size = 8, .sp = 7, .fp = 6, .ip = 16, .callee_saved = 0xf0c8};
inline constexpr Architecture x86_32{.word_size = 4, .sp = 4, .fp = 5, .ip = 8, .callee_saved = 0x00f8};

using Registers = std::array<uint64_t, x86_64.ip + 1>;

}  // namespace profgrind
