// Decodes the A64 instructions that affect control flow or the stack frame. For other instructions, it only
// reports which general registers they may change.
#pragma once

#include "binary/instruction.h"

namespace profgrind::a64 {

inline constexpr size_t size = 4;
inline constexpr uint8_t link_register = 30;
inline constexpr uint8_t stack_pointer = 31;

Instruction decode(uint32_t word, uint64_t address);

}  // namespace profgrind::a64
