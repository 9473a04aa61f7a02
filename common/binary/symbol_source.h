// Finds a file's raw symbol tables: by their sections or, where there are no section headers, through the
// dynamic segment.
#pragma once

#include <optional>
#include <string_view>

#include "binary/elf_file.h"

namespace profgrind {

struct SymbolSource {
  Elf_Data* symbols = nullptr;
  std::string_view names;
  Elf_Data* versions = nullptr;
};

std::optional<SymbolSource> full_symbols(const ElfFile& file);
std::optional<SymbolSource> dynamic_symbols(const ElfFile& file);

}  // namespace profgrind
