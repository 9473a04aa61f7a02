// Names for PLT stubs. Linkers lay them out in many ways, so the stubs are read, not counted: each one
// either uses a GOT slot or pushes the number of a relocation, and the relocation names the function.
#pragma once

#include <vector>

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace profgrind {

bool is_plt_section(const ElfSection& section);

// Sorted, and named `function@plt`. A stub reaches to the next one, or to the end of its section.
std::vector<CodeSymbol> read_plt_stubs(const ElfFile& file, SymbolTable& symbols);

}  // namespace profgrind
