// Scans the entries of .eh_frame and .debug_frame, for damage and for the function boundaries, which
// .eh_frame keeps even after `strip`.
#pragma once

#include <vector>

#include "binary/elf_file.h"

namespace profgrind {

// Prefer ElfFile::eh_frame_entries, which keeps the result.
UnwindEntries scan_eh_frame(const ElfFile& file);
// The section must be decompressed already.
UnwindEntries scan_debug_frame(const ElfFile& file, const ElfSection& section);

// The address ranges of the entries of .eh_frame, sorted. libdw reports only the range of one row of an
// entry.
std::vector<ElfRange> read_unwind_entries(const ElfFile& file);

}  // namespace profgrind
