// Walks the entries of .eh_frame, whose ranges are the function boundaries that survive `strip`.
#pragma once

#include <vector>

#include "binary/elf_file.h"

namespace profgrind {

// Sorted. libdw gives only the range of one row of an entry, not of the entry.
std::vector<ElfRange> read_unwind_entries(const ElfFile& file);

// The code for which libdw must not run the instructions of .eh_frame, or of a .debug_frame that is not
// compressed. Sorted, and without overlaps.
std::vector<ElfRange> find_damaged_entries(const ElfFile& file, const ElfSection* debug_frame = nullptr);

}  // namespace profgrind
