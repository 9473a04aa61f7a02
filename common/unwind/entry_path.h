// Derives an unwind rule for code that has no unwind information, by following its instructions from the
// start of its function. Unlike following them to a return (return_path.h), this works in functions that
// never return, and it shows whether the function has set the frame pointer.
#pragma once

#include <optional>

#include "model/address.h"
#include "unwind/code_source.h"
#include "unwind/rule.h"

namespace profgrind {

// `next` is the next instruction to run. The rule has kind `none` if no known path leads to `next`.
Rule follow_from_entry(ElfRange function, ElfAddress next, bool after_call, const CodeSource& code,
                       const Architecture& architecture);

// For generated x86-64 code, whose functions have no known start. Searches backwards from the address for a
// prologue that sets the frame pointer, and returns how far that prologue lowers the stack pointer below the
// frame pointer.
std::optional<uint64_t> frame_size_by_prologue(uint64_t address, const CodeSource& code);

}  // namespace profgrind
