// Looks a name up among the functions that a file exports, as the dynamic linker does.
#pragma once

#include <string_view>
#include <vector>

#include "binary/elf_file.h"

namespace profgrind {

struct Export {
  ElfAddress address;
  bool is_ifunc = false;  // the address is that of a resolver, which chooses the function at run time
};

// There is one result for each version of the symbol.
std::vector<Export> find_exports(const ElfFile& file, std::string_view name);

}  // namespace profgrind
