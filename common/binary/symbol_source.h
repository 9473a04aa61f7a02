// Finds a file's raw symbol tables: by their sections or, where there are no section headers, through the
// dynamic segment.
#pragma once

#include <optional>
#include <string_view>

#include "binary/elf_file.h"

namespace profgrind {

// The names take tens of megabytes in a large program, so only those that are asked for are read.
struct SymbolSource {
  const ElfFile* file;
  Elf_Data* symbols;
  FileOffset names;
  uint64_t names_size;
  Elf_Data* versions = nullptr;

  // Empty if the offset or the table is damaged.
  std::string name_at(uint64_t offset) const;
  std::string read_names(uint64_t offset, size_t count) const;
};

std::optional<SymbolSource> full_symbols(const ElfFile& file);
std::optional<SymbolSource> dynamic_symbols(const ElfFile& file);

}  // namespace profgrind
