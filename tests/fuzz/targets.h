// What the fuzzers run. Each target may throw Error; anything else is a fault. The tests run them too, on the
// inputs in tests/fuzz/found.
#pragma once

#include <span>
#include <string_view>

#include "binary/elf_file.h"

namespace profgrind::testing {

void run_fuzz_target(std::string_view name, std::string_view bytes);

// The input is a byte of choices, then code, .eh_frame and stack, each after its size in two bytes, and last
// the registers, in two bytes each.
void fuzz_unwinder(std::string_view bytes);

// Part of the target `binary`.
void fuzz_machine_code(const ElfFile& file, std::span<const ElfAddress> addresses);

}  // namespace profgrind::testing
