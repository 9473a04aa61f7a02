// A thread's general registers, indexed by DWARF number, and their roles on each architecture.
#pragma once

#include <array>
#include <cstdint>

#include "binary/instruction.h"

namespace profgrind {

struct Architecture {
  InstructionSet instruction_set;
  uint8_t word_size;
  uint8_t sp;
  uint8_t fp;
  uint8_t link;  // where a call leaves its return address; no_register if it is pushed
  uint8_t ip;    // also the number of general registers
  uint32_t callee_saved;

  bool has_link() const { return link != no_register; }
};

inline constexpr Architecture x86_64{InstructionSet::x86_64, 8, 7, 6, no_register, 16, 0xf0c8};
inline constexpr Architecture x86_32{InstructionSet::x86_32, 4, 4, 5, no_register, 8, 0x00f8};
inline constexpr Architecture aarch64{InstructionSet::aarch64, 8, 31, 29, 30, 32, 0xbff80000};

// Null for a processor whose code cannot be unwound.
inline const Architecture* architecture_of(InstructionSet set) {
  for (const Architecture* known : {&x86_64, &x86_32, &aarch64}) {
    if (known->instruction_set == set) return known;
  }
  return nullptr;
}

using Registers = std::array<uint64_t, aarch64.ip + 1>;

}  // namespace profgrind
