#include "binary/symbol_source.h"

#include <algorithm>
#include <map>

namespace profgrind {
namespace {

std::optional<SymbolSource> from_section(const ElfFile& file, std::string_view name) {
  const ElfSection* table = file.section(name);
  const ElfSection* names = table != nullptr ? file.section_by_index(table->header.sh_link) : nullptr;
  if (names == nullptr) return std::nullopt;
  return SymbolSource{table->data(), names->bytes()};
}

std::optional<SymbolSource> from_dynamic_segment(const ElfFile& file) {
  const auto segment = std::ranges::find(file.program_headers(), PT_DYNAMIC, &GElf_Phdr::p_type);
  if (segment == file.program_headers().end()) return std::nullopt;
  Elf_Data* entries = file.loaded_data({segment->p_vaddr}, segment->p_filesz, ELF_T_DYN);
  std::map<int64_t, uint64_t> values;
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(entries, i, &entry) != nullptr; ++i) values[entry.d_tag] = entry.d_un.d_val;

  // glibc's loader turns some of these into runtime addresses.
  const auto address_of = [&](int64_t tag) {
    return ElfAddress{values[tag] - (values[tag] >= file.load_bias() ? file.load_bias() : 0)};
  };
  // The dynamic segment does not give the symbol table's size, so it is taken to end where the next table
  // starts.
  const ElfAddress start = address_of(DT_SYMTAB);
  uint64_t size = UINT64_MAX;
  for (const int64_t tag : {DT_STRTAB, DT_HASH, DT_GNU_HASH, DT_VERSYM, DT_VERDEF, DT_VERNEED}) {
    if (address_of(tag) > start) size = std::min(size, address_of(tag) - start);
  }
  if (values[DT_SYMENT] == 0 || size == UINT64_MAX) return std::nullopt;
  const Elf_Data* names = file.loaded_data(address_of(DT_STRTAB), values[DT_STRSZ], ELF_T_BYTE);
  if (names == nullptr) return std::nullopt;
  return SymbolSource{file.loaded_data(start, size - size % values[DT_SYMENT], ELF_T_SYM),
                      {static_cast<const char*>(names->d_buf), names->d_size}};
}

}  // namespace

std::optional<SymbolSource> full_symbols(const ElfFile& file) {
  return from_section(file, ".symtab");
}

std::optional<SymbolSource> dynamic_symbols(const ElfFile& file) {
  if (file.sections().empty()) return from_dynamic_segment(file);
  std::optional<SymbolSource> source = from_section(file, ".dynsym");
  if (const ElfSection* versions = file.section(".gnu.version"); source && versions != nullptr) {
    source->versions = versions->data();
  }
  return source;
}

}  // namespace profgrind
