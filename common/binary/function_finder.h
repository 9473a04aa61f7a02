// Finds the function that contains an address, using symbols, PLT stubs and unwind entries but no DWARF.
#pragma once

#include <optional>
#include <vector>

#include "binary/elf_file.h"
#include "binary/function_starts.h"
#include "binary/symbol_table.h"

namespace profgrind {

class FunctionFinder {
 public:
  // The file must outlive the finder.
  explicit FunctionFinder(const ElfFile& file) : file_(file), symbols_(file), starts_(file) {}

  // Code without a symbol gets an empty name. It starts at its unwind entry, or else where other code shows
  // that a function starts, so its start does not depend on which addresses were sampled.
  CodeSymbol find(ElfAddress address);

 private:
  CodeSymbol find_plt_stub(ElfAddress address);
  CodeSymbol find_unnamed(ElfAddress address, const std::optional<CodeSymbol>& nearest);
  ElfRange gap_around(ElfAddress address, ElfAddress earliest) const;
  std::optional<CodeSymbol> find_vdso_wrapper(ElfAddress function);

  const ElfFile& file_;
  SymbolTable symbols_;
  std::vector<CodeSymbol> plt_stubs_;
  FunctionStarts starts_;
};

}  // namespace profgrind
