// A sorted index of a file's code symbols: .symtab, or else .dynsym and MiniDebugInfo. Go functions are taken
// from Go's own table instead.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/symbol_source.h"

namespace profgrind {

// A run of code that belongs to one function.
struct CodeSymbol {
  ElfAddress start;
  ElfAddress owner;  // the start of the function; differs from `start` for .cold and other pieces
  std::string name;  // the function's most public name, without suffixes; empty if unknown
  bool is_part = false;
  bool has_size = true;   // if not, the symbol is only the nearest one before the address
  ElfAddress end = {};    // 0 if unknown
  bool is_entry = false;  // `start` is a known entry point, and not just the end of other code
};

class SymbolTable {
 public:
  // The file must outlive the table.
  explicit SymbolTable(const ElfFile& file);

  // The linker may fold identical local functions into one. `preferred` chooses among their names.
  std::optional<CodeSymbol> find(ElfAddress address, std::string_view preferred = {});
  // For an address outside any symbol, returns the end of the nearest symbol before it.
  ElfAddress end_of_previous(ElfAddress address) const;
  std::optional<ElfAddress> next_start(ElfAddress address) const;

 private:
  // Kept small, because sorting the entries takes much of a short conversion's time.
  struct Entry {
    ElfAddress start;
    uint32_t name;        // an offset into the names of its source
    uint32_t size;        // for a symbol without a size, the distance to the end of its section
    uint32_t unit : 28;   // which source file a local symbol came from; 0 for others
    uint32_t source : 1;  // an index into `sources_`
    bool has_size : 1;
    bool is_weak : 1;
    bool is_old_version : 1;

    ElfAddress end() const { return start + size; }
  };

  void add_symbols(const std::optional<SymbolSource>& source);
  const Entry* entry_at(ElfAddress address) const;
  const Entry& best_alias(const Entry& entry, std::string_view preferred) const;
  std::string name_of(const Entry& entry) const { return sources_[entry.source].name_at(entry.name); }
  uint32_t& stem_slot(std::string_view name);
  void index_stems();
  const Entry& owner_of(const Entry& piece);

  const GoTable* go_table_;
  std::unique_ptr<ElfFile> mini_debug_info_;
  std::vector<SymbolSource> sources_;
  std::vector<Entry> entries_;     // sorted by start
  std::vector<ElfAddress> reach_;  // for each entry, the highest end among the sized entries up to it
  uint32_t unit_count_ = 0;
  // A hash table from names without suffixes to entry indexes. The indexes start at 1.
  std::vector<uint32_t> first_by_stem_;
  std::vector<uint32_t> next_by_stem_;
};

}  // namespace profgrind
