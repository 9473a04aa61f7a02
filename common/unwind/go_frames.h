// Derives unwind rules for Go code, from the frame sizes in its function table.
#pragma once

#include <optional>

#include "binary/elf_file.h"
#include "unwind/site.h"

namespace profgrind {

// `next` is the next instruction to run, and `arrival` is `impossible` for a return address that follows no
// call. Returns nothing if the code is not Go code.
std::optional<Site> derive_go_site(const ElfFile& file, const Architecture& architecture, ElfAddress next,
                                   Site::Arrival arrival);

}  // namespace profgrind
