// Recognizes the code in which threads and coroutines start, where no unwind information says that the stack
// ends there.
#pragma once

#include "binary/elf_file.h"

namespace profgrind {

// The _start functions of the dynamic linker and of musl are the straight-line code at the file's entry
// point.
bool is_entry_code(const ElfFile& file, ElfAddress address);

// Whether the first function of a thread or coroutine returns to this address.
bool is_end_of_first_call(const ElfFile& file, ElfAddress return_address);

}  // namespace profgrind
