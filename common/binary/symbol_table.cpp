#include "binary/symbol_table.h"

#include <algorithm>
#include <bit>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <tuple>

#include "binary/go_table.h"
#include "binary/mini_debug_info.h"
#include "binary/symbol_name.h"

namespace profgrind {
namespace {

constexpr GElf_Versym hidden_version = 0x8000;

std::string_view without_version(std::string_view name) {
  return name.substr(0, name.find('@', 1));
}

// Returns the end of the section or segment that holds the symbol, or nothing if the symbol is not in code.
std::optional<ElfAddress> end_of_code(const GElf_Sym& symbol, const ElfFile& file) {
  const int type = GELF_ST_TYPE(symbol.st_info);
  if (symbol.st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)) {
    return std::nullopt;
  }
  if (file.sections().empty() && symbol.st_size != 0) return ElfAddress{symbol.st_value + symbol.st_size};
  const ElfSection* section = file.section_by_index(symbol.st_shndx);
  if (section == nullptr || (section->header.sh_flags & SHF_EXECINSTR) == 0) return std::nullopt;
  return section->range().end;
}

// An assembler's label inside a function: `.L3`, NASM's `function.loop`, or Arm's `$x` and `$d`.
bool is_inner_label(const GElf_Sym& symbol, const SymbolSource& source) {
  if (symbol.st_info != GELF_ST_INFO(STB_LOCAL, STT_NOTYPE) || symbol.st_size != 0) return false;
  const std::string name = source.name_at(symbol.st_name);
  return name.starts_with('$') || name.find('.') != std::string::npos;
}

}  // namespace

SymbolTable::SymbolTable(const ElfFile& file) : go_table_(file.go_table()) {
  add_symbols(full_symbols(file));
  if (entries_.empty()) {
    sources_.clear();
    add_symbols(dynamic_symbols(file));
    mini_debug_info_ = open_mini_debug_info(file);
    if (mini_debug_info_) add_symbols(full_symbols(*mini_debug_info_));
  }
  boost::sort::spreadsort::integer_sort(
      entries_.begin(), entries_.end(),
      [](const Entry& entry, unsigned shift) { return entry.start.value >> shift; },
      [](const Entry& a, const Entry& b) { return a.start < b.start; });

  reach_.reserve(entries_.size());
  ElfAddress reach;
  for (const Entry& entry : entries_) {
    if (entry.has_size) reach = std::max(reach, entry.end());
    reach_.push_back(reach);
  }
}

void SymbolTable::add_symbols(const std::optional<SymbolSource>& source) {
  if (!source || source->symbols == nullptr) return;
  const ElfFile& file = *source->file;
  sources_.push_back(*source);
  entries_.reserve(entries_.size() + source->symbols->d_size / sizeof(Elf64_Sym));
  ++unit_count_;
  const uint64_t thumb_bit = file.machine() == EM_ARM ? 1 : 0;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(source->symbols, i, &symbol) != nullptr; ++i) {
    if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) ++unit_count_;
    const std::optional<ElfAddress> limit = end_of_code(symbol, file);
    if (!limit || symbol.st_name == 0 || symbol.st_name >= source->names_size) continue;
    if (is_inner_label(symbol, *source)) continue;

    GElf_Versym version = 0;
    gelf_getversym(source->versions, i, &version);
    const ElfAddress start{symbol.st_value & ~thumb_bit};
    const bool has_size = symbol.st_size != 0;
    entries_.push_back(
        {.start = start,
         .name = symbol.st_name,
         .size = static_cast<uint32_t>(has_size ? symbol.st_size : std::max(*limit, start) - start),
         .unit = GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? unit_count_ & 0xfffffffU : 0U,
         .source = sources_.size() > 1,
         .has_size = has_size,
         .is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK,
         .is_old_version = (version & hidden_version) != 0});
  }
}

std::optional<CodeSymbol> SymbolTable::find(ElfAddress address, std::string_view preferred) {
  if (const auto function = go_table_ != nullptr ? go_table_->function_at(address) : std::nullopt) {
    // A Go function and its ABI wrapper count as one function. The wrapper is the owner, and the function is
    // treated like a `.part` piece of it.
    const ElfAddress owner = go_table_->wrapper_of(*function).value_or(function->range.start);
    return CodeSymbol{.start = function->range.start,
                      .owner = owner,
                      .name = std::string(function->name),
                      .is_part = owner != function->range.start,
                      .end = function->range.end,
                      .is_entry = true};
  }
  const Entry* entry = entry_at(address);
  if (entry == nullptr) return std::nullopt;
  const Entry& alias = best_alias(*entry, preferred);
  const std::string full_name = name_of(alias);
  const SymbolName name = parse_symbol_name(without_version(full_name));
  const Entry& owner = name.is_piece ? best_alias(owner_of(alias), preferred) : alias;
  return CodeSymbol{
      .start = entry->start,
      .owner = owner.start,
      .name = std::string(&owner == &alias ? name.function
                                           : parse_symbol_name(without_version(name_of(owner))).function),
      .is_part = name.is_part,
      .has_size = entry->has_size,
      .end =
          entry->has_size ? entry->end() : std::min(entry->end(), next_start(address).value_or(entry->end())),
      .is_entry = true};
}

ElfAddress SymbolTable::end_of_previous(ElfAddress address) const {
  const auto count = std::ranges::upper_bound(entries_, address, {}, &Entry::start) - entries_.begin();
  return count == 0 ? ElfAddress() : reach_[static_cast<size_t>(count) - 1];
}

std::optional<ElfAddress> SymbolTable::next_start(ElfAddress address) const {
  const auto next = std::ranges::upper_bound(entries_, address, {}, &Entry::start);
  return next != entries_.end() ? std::optional(next->start) : std::nullopt;
}

const SymbolTable::Entry* SymbolTable::entry_at(ElfAddress address) const {
  const auto count =
      static_cast<size_t>(std::ranges::upper_bound(entries_, address, {}, &Entry::start) - entries_.begin());
  if (count == 0) return nullptr;
  for (size_t i = count; i-- > 0 && reach_[i] > address;) {
    if (entries_[i].has_size && entries_[i].end() > address) return &entries_[i];
  }
  // A symbol without a size extends to the next symbol, unless it is a label inside a symbol that has a size.
  const Entry& nearest = entries_[count - 1];
  return nearest.end() > address && reach_[count - 1] <= nearest.start ? &nearest : nullptr;
}

const SymbolTable::Entry& SymbolTable::best_alias(const Entry& entry, std::string_view preferred) const {
  const auto obscurity = [&](const Entry& alias) {
    const std::string full_name = name_of(alias);
    const std::string_view name = without_version(full_name);
    const bool is_old =
        alias.is_old_version || (name != full_name && !full_name.substr(name.size()).starts_with("@@"));
    // The vdso exports each function under libc's name too. The prefixed name avoids confusion with libc's.
    const size_t underscores = name.starts_with("__vdso_") ? 0 : name.find_first_not_of('_');
    const SymbolName parsed = parse_symbol_name(name);
    const bool is_local = alias.unit != 0;
    return std::tuple(alias.end() != entry.end(), is_local, is_local && parsed.function != preferred,
                      parsed.is_piece, is_old, underscores, bool{alias.is_weak}, name.size(),
                      std::string(name));
  };
  const auto [first, last] =
      std::equal_range(entries_.begin(), entries_.end(), entry,
                       [](const Entry& a, const Entry& b) { return a.start < b.start; });
  if (last - first == 1) return *first;
  auto best = std::pair(obscurity(*first), first);
  for (auto alias = first + 1; alias != last; ++alias) {
    best = std::min(best, std::pair(obscurity(*alias), alias));
  }
  return *best.second;
}

uint32_t& SymbolTable::stem_slot(std::string_view name) {
  name = without_version(name);
  size_t end = name.find('.');
  // Rust writes `::` as two dots.
  while (end != std::string_view::npos && name.substr(end).starts_with("..")) end = name.find('.', end + 2);
  return first_by_stem_[std::hash<std::string_view>{}(name.substr(0, end)) & (first_by_stem_.size() - 1)];
}

// Reads the names in blocks, in the order of the file.
void SymbolTable::index_stems() {
  constexpr size_t block_size = 64 << 10;
  first_by_stem_.resize(std::bit_ceil(entries_.size()));
  next_by_stem_.resize(entries_.size());
  for (uint32_t source = 0; source < sources_.size(); ++source) {
    // Each name's place in its block, and the index of its entry.
    std::vector<std::vector<std::pair<uint32_t, uint32_t>>> by_block(
        std::min<uint64_t>(sources_[source].names_size, UINT32_MAX) / block_size + 1);
    for (uint32_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].source == source) {
        by_block[entries_[i].name / block_size].emplace_back(entries_[i].name % block_size, i);
      }
    }
    for (size_t block = 0; block < by_block.size(); ++block) {
      if (by_block[block].empty()) continue;
      const std::string names = sources_[source].read_names(block * block_size, block_size);
      for (const auto& [start, i] : by_block[block]) {
        const size_t end = names.find('\0', start);
        uint32_t& slot = end != std::string::npos
                             ? stem_slot(std::string_view(names).substr(start, end - start))
                             : stem_slot(name_of(entries_[i]));
        next_by_stem_[i] = std::exchange(slot, i + 1);
      }
    }
  }
}

const SymbolTable::Entry& SymbolTable::owner_of(const Entry& piece) {
  if (first_by_stem_.empty()) index_stems();

  // Looks for the piece's function in the same source file, and then among global symbols. The linker makes
  // hidden functions local, so a unique local match counts too. If only pieces remain, the first is the
  // owner.
  const Entry* first_piece = &piece;
  const Entry* global = nullptr;
  std::vector<const Entry*> others;
  const std::string piece_name = name_of(piece);
  const std::string_view whole = parse_symbol_name(without_version(piece_name)).whole;
  for (uint32_t number = stem_slot(piece_name); number != 0; number = next_by_stem_[number - 1]) {
    const Entry* relative = &entries_[number - 1];
    const std::string full_name = name_of(*relative);
    const SymbolName name = parse_symbol_name(without_version(full_name));
    if (name.whole != whole) continue;
    if (name.is_piece) {
      if (relative->unit == piece.unit) first_piece = std::min(first_piece, relative);
    } else if (relative->unit == piece.unit) {
      return *relative;
    } else if (relative->unit == 0) {
      global = relative;
    } else {
      others.push_back(relative);
    }
  }
  if (global != nullptr) return *global;
  if (others.size() == 1 && others.front()->unit == unit_count_) return *others.front();
  return *first_piece;
}

}  // namespace profgrind
