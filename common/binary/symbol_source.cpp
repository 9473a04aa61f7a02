#include "binary/symbol_source.h"

#include <algorithm>
#include <map>

namespace profgrind {
namespace {

std::optional<SymbolSource> from_section(const ElfFile& file, std::string_view name) {
  const ElfSection* table = file.section(name);
  const ElfSection* names = table != nullptr ? file.section_by_index(table->header.sh_link) : nullptr;
  if (names == nullptr) return std::nullopt;
  if (names->header.sh_type == SHT_NOBITS) return std::nullopt;
  return SymbolSource{&file, table->data(), {names->header.sh_offset}, names->header.sh_size};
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
  const auto [names, names_size] = file.locate(address_of(DT_STRTAB), values[DT_STRSZ]);
  return SymbolSource{&file, file.loaded_data(start, size - size % values[DT_SYMENT], ELF_T_SYM), names,
                      names_size};
}

}  // namespace

std::string SymbolSource::read_names(uint64_t offset, size_t count) const {
  return offset < names_size ? file->read(names + offset, std::min(count, names_size - offset))
                             : std::string();
}

std::string SymbolSource::name_at(uint64_t offset) const {
  for (size_t count = 256;; count *= 8) {
    const std::string bytes = read_names(offset, count);
    if (const size_t end = bytes.find('\0'); end != std::string::npos) return bytes.substr(0, end);
    if (bytes.size() < count) return "";
  }
}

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
