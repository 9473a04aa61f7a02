// Decodes x86 instructions, through Zydis. `word_size` is 8 for x86-64 and 4 for i386.
#pragma once

#include <string>

#include "binary/instruction.h"

namespace profgrind::x86 {

std::optional<Instruction> decode(std::string_view code, uint64_t address, unsigned word_size);
// In AT&T syntax, as objdump and perf write it.
std::string to_text(std::string_view code, uint64_t address, unsigned word_size);
std::pair<Instruction::Kind, size_t> classify(std::string_view code, unsigned word_size);
std::optional<uint64_t> direct_target(std::string_view code, uint64_t address, unsigned word_size);
size_t size_of_final_call(std::string_view code, unsigned word_size);

}  // namespace profgrind::x86
