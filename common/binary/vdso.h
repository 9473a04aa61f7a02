// The shared object that the kernel maps into every process, and that has no file.
#pragma once

#include <memory>
#include <string_view>

#include "binary/elf_file.h"

namespace profgrind {

inline constexpr std::string_view vdso_name = "[vdso]";

// This process's vdso, which is that of every 64-bit process on the machine. Null if there is none.
std::unique_ptr<ElfFile> open_own_vdso();

}  // namespace profgrind
