// Opens the vdso, the shared object that the kernel maps into every process and that has no file.
#pragma once

#include <memory>
#include <string_view>

#include "binary/elf_file.h"

namespace profgrind {

inline constexpr std::string_view vdso_name = "[vdso]";

// Opens this process's vdso, which all 64-bit processes on the machine share. Returns null if there is none.
std::unique_ptr<ElfFile> open_own_vdso();

}  // namespace profgrind
