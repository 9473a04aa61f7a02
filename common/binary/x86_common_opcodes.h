// Looks up the size and kind of the most common x86-64 instructions in one table. Scanning whole functions
// with a general decoder would be the largest cost of a recording of a large program.
#pragma once

#include <string_view>
#include <utility>

#include "binary/instruction.h"

namespace profgrind::x86 {

// Like `classify`, but the size is 0 for every instruction that the table does not cover.
std::pair<Instruction::Kind, size_t> classify_common(std::string_view code);

}  // namespace profgrind::x86
