// MiniDebugInfo: an xz-compressed ELF file of symbols, kept in the section .gnu_debugdata.
#pragma once

#include <memory>

#include "binary/elf_file.h"

namespace profgrind {

// Null if the file has none, or it is damaged.
std::unique_ptr<ElfFile> open_mini_debug_info(const ElfFile& file);

}  // namespace profgrind
