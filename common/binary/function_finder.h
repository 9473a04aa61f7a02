// Finds the function around an address, from everything that a binary says without its debug information.
#pragma once

#include <optional>
#include <vector>

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace profgrind {

class FunctionFinder {
 public:
  // The file must outlive the finder.
  explicit FunctionFinder(const ElfFile& file) : file_(file), symbols_(file) {}

  // Code without a symbol has no name. It starts with its unwind entry, or else where the last thing that is
  // known ends, so its start is the same in every run.
  CodeSymbol find(ElfAddress address);

 private:
  CodeSymbol find_plt_stub(ElfAddress address);
  CodeSymbol find_unnamed(ElfAddress address, const std::optional<CodeSymbol>& nearest);
  std::optional<CodeSymbol> find_vdso_wrapper(ElfAddress function);

  const ElfFile& file_;
  SymbolTable symbols_;
  std::vector<CodeSymbol> plt_stubs_;
  std::optional<std::vector<ElfRange>> unwind_entries_;
};

}  // namespace profgrind
