#include "binary/exports.h"

#include "base/byte_reader.h"
#include "binary/symbol_source.h"

namespace profgrind {
namespace {

// The indexes of the symbols whose hash in .gnu.hash matches that of the name.
std::vector<uint32_t> candidates_by_gnu_hash(const ElfFile& file, const ElfSection& table,
                                             std::string_view name) try {
  uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<uint8_t>(letter);

  ByteReader in(table.bytes());
  const auto [bucket_count, first_hashed, filter_words, shift] = in.native<std::array<uint32_t, 4>>();
  if (bucket_count == 0) return {};
  in.skip(uint64_t{filter_words} * file.word_size());
  ByteReader buckets(in.bytes(4 * uint64_t{bucket_count}));
  buckets.skip(4 * uint64_t{hash % bucket_count});
  const auto first = buckets.native<uint32_t>();
  if (first == 0 || first < first_hashed) return {};
  in.skip(4 * uint64_t{first - first_hashed});
  std::vector<uint32_t> indexes;
  for (uint32_t index = first, entry = 0; (entry & 1) == 0; ++index) {
    entry = in.native<uint32_t>();
    if ((entry | 1) == (hash | 1)) indexes.push_back(index);
  }
  return indexes;
} catch (const Error&) {
  return {};
}

std::vector<uint32_t> candidates_by_name(const ElfFile& file, std::string_view name) {
  const std::optional<SymbolSource> source = dynamic_symbols(file);
  if (!source) return {};
  const std::string names = source->read_names(0, source->names_size);
  std::vector<uint32_t> indexes;
  GElf_Sym symbol;
  for (uint32_t i = 0; gelf_getsym(source->symbols, static_cast<int>(i), &symbol) != nullptr; ++i) {
    if (symbol.st_name < names.size() && std::string_view(names).substr(symbol.st_name).starts_with(name)) {
      indexes.push_back(i);
    }
  }
  return indexes;
}

}  // namespace

std::vector<Export> find_exports(const ElfFile& file, std::string_view name) {
  std::vector<Export> found;
  const ElfSection* table = file.section(".gnu.hash");
  const std::vector<uint32_t> candidates =
      table != nullptr ? candidates_by_gnu_hash(file, *table, name) : candidates_by_name(file, name);
  const std::optional<SymbolSource> source = !candidates.empty() ? dynamic_symbols(file) : std::nullopt;
  if (!source) return found;
  for (const uint32_t index : candidates) {
    GElf_Sym symbol;
    if (gelf_getsym(source->symbols, static_cast<int>(index), &symbol) != nullptr &&
        symbol.st_shndx != SHN_UNDEF && source->name_at(symbol.st_name) == name) {
      found.push_back({{symbol.st_value}, GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC});
    }
  }
  return found;
}

}  // namespace profgrind
