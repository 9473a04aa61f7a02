#include "binary/exports.h"

#include "base/byte_reader.h"
#include "binary/symbol_source.h"

namespace profgrind {
namespace {

// The range of symbol indexes that can have the name: its chain in .gnu.hash, or else all of them.
std::pair<uint32_t, uint32_t> candidates_for(const ElfFile& file, std::string_view name) try {
  const ElfSection* section = file.section(".gnu.hash");
  if (section == nullptr) return {0, INT32_MAX};
  uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<uint8_t>(letter);

  ByteReader in(section->bytes());
  const auto [bucket_count, first_hashed, filter_words, shift] = in.native<std::array<uint32_t, 4>>();
  if (bucket_count == 0) return {};
  in.skip(uint64_t{filter_words} * file.word_size());
  ByteReader buckets(in.bytes(4 * uint64_t{bucket_count}));
  buckets.skip(4 * uint64_t{hash % bucket_count});
  const auto first = buckets.native<uint32_t>();
  if (first == 0 || first < first_hashed) return {};
  in.skip(4 * uint64_t{first - first_hashed});
  uint32_t last = first;
  while ((in.native<uint32_t>() & 1) == 0) ++last;
  return {first, last + 1};
} catch (const Error&) {
  return {};
}

}  // namespace

std::vector<Export> find_exports(const ElfFile& file, std::string_view name) {
  std::vector<Export> found;
  const auto [first, end] = candidates_for(file, name);
  const std::optional<SymbolSource> source = first < end ? dynamic_symbols(file) : std::nullopt;
  if (!source) return found;
  GElf_Sym symbol;
  for (uint32_t i = first; i < end && gelf_getsym(source->symbols, static_cast<int>(i), &symbol) != nullptr;
       ++i) {
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_name >= source->names.size()) continue;
    const std::string_view rest = source->names.substr(symbol.st_name);
    if (rest.size() > name.size() && rest[name.size()] == '\0' && rest.starts_with(name)) {
      found.push_back({{symbol.st_value}, GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC});
    }
  }
  return found;
}

}  // namespace profgrind
