// The address ranges of the entries in .eh_frame: the function boundaries that survive `strip`.
#pragma once

#include <vector>

#include "elf/elf_file.h"

namespace profgrind {

// Sorted. libdw gives only the range of one row of an entry, not of the entry.
std::vector<ElfRange> read_unwind_entries(const ElfFile& file);

}  // namespace profgrind
