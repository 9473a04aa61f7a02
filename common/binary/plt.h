// Names PLT stubs. Linkers lay them out in many ways, so each stub is decoded: it either uses a GOT slot or
// pushes the index of a relocation, and that relocation names the function.
#pragma once

#include <vector>

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace profgrind {

bool is_plt_section(const ElfSection& section);

// Returns the stubs by address, named `function@plt`. Each ends at the next one, or with its section.
std::vector<CodeSymbol> read_plt_stubs(const ElfFile& file, SymbolTable& symbols);

}  // namespace profgrind
