#include "binary/got_slots.h"

#include <algorithm>
#include <array>

#include "base/byte_reader.h"

namespace profgrind {
namespace {

using Kind = Instruction::Kind;

bool is_for_plt(const ElfSection* section) {
  return section->name.ends_with(".plt");
}

}  // namespace

GotSlots::GotSlots(const ElfFile& file) : file_(file) {
  for (const ElfSection& section : file.sections()) {
    const bool has_relocations = section.header.sh_type == SHT_RELA || section.header.sh_type == SHT_REL;
    if (has_relocations && (section.header.sh_flags & SHF_ALLOC) != 0) unread_.push_back(&section);
    if (!section.name.starts_with(".got")) continue;
    tables_.push_back(section.range());
    if (base_ == 0 || is_for_plt(&section)) base_ = section.header.sh_addr;
  }
  uint64_t slot_count = 0;
  for (const ElfRange& table : tables_) slot_count += (table.end - table.start) / file.word_size();
  relocations_.reserve(std::min<uint64_t>(slot_count, 1 << 16));
  std::ranges::stable_sort(unread_, {}, is_for_plt);
}

bool GotSlots::is_in_got(ElfAddress slot) const {
  return std::ranges::any_of(tables_, [&](const ElfRange& table) { return table.contains(slot); });
}

// A large library has hundreds of thousands of relocations. Linkers put those that name a symbol last, so
// they are read in blocks from the back, and only as far as needed.
void GotSlots::read_next_block() {
  constexpr uint64_t block_entries = 2048;
  const ElfSection& section = *unread_.back();
  const bool has_addends = section.header.sh_type == SHT_RELA;
  const uint64_t entry_size = (has_addends ? 3 : 2) * uint64_t{file_.word_size()};
  const uint64_t left = section.header.sh_size / entry_size - entries_read_;
  const uint64_t count = is_for_plt(&section) ? left : std::min(left, block_entries);
  const std::string block =
      file_.read({section.header.sh_offset + (left - count) * entry_size}, count * entry_size);
  if (file_.word_size() == 8) {
    add_relocations<uint64_t>(section, block, has_addends);
  } else {
    add_relocations<uint32_t>(section, block, has_addends);
  }
  entries_read_ += count;
  if (count == left || block.empty()) {
    unread_.pop_back();
    entries_read_ = 0;
  }
}

template <class Word>
void GotSlots::add_relocations(const ElfSection& section, std::string_view block, bool has_addends) {
  const bool are_lazy = is_for_plt(&section);
  for (ByteReader in(block); in.size() >= (has_addends ? 3 : 2) * sizeof(Word);) {
    const auto [slot, info] = in.native<std::array<Word, 2>>();
    const Word addend = has_addends ? in.native<Word>() : 0;
    if (are_lazy) lazy_slots_.push_back({slot});
    if (!is_in_got({slot})) continue;
    const uint64_t wide_info = sizeof(Word) == 8 ? info : GELF_R_INFO(info >> 8, info & 0xff);
    relocations_[slot] = {wide_info, addend, &section};
  }
}

SlotTarget GotSlots::target_of(ElfAddress slot) {
  if (!is_in_got(slot)) return {};
  while (!unread_.empty() && !relocations_.contains(slot.value)) read_next_block();
  const auto found = relocations_.find(slot.value);
  // A static link, or a packed relative relocation, leaves the address in the slot.
  if (found == relocations_.end()) return {.address = stored_address(slot)};

  const Relocation& relocation = found->second;
  if (GELF_R_SYM(relocation.info) != 0) return {.symbol = symbol_of(relocation)};
  const ElfAddress address = relocation.addend != 0 ? ElfAddress{relocation.addend} : stored_address(slot);
  static_assert(R_X86_64_RELATIVE == R_386_RELATIVE);
  const uint64_t type = GELF_R_TYPE(relocation.info);
  if (type == R_X86_64_RELATIVE || type == R_AARCH64_RELATIVE) return {.address = address};
  return {.resolver = address};
}

std::optional<ElfAddress> GotSlots::lazy_slot(uint64_t pushed) {
  while (!unread_.empty() && is_for_plt(unread_.back())) read_next_block();
  const uint64_t index = pushed / (file_.word_size() == 8 ? 1 : sizeof(Elf32_Rel));
  return index < lazy_slots_.size() ? std::optional(lazy_slots_[index]) : std::nullopt;
}

std::optional<ElfAddress> GotSlots::slot_in_stub(const Instruction& instruction) {
  if (file_.instruction_set() == InstructionSet::aarch64) {  // adrp, then a load from that page
    if (instruction.has_constant) page_ = instruction.amount;
    if (instruction.kind == Kind::load) return ElfAddress{page_ + instruction.amount};
  } else if (instruction.slot) {
    return ElfAddress{*instruction.slot};
  } else if (instruction.kind == Kind::jump && instruction.base != no_register) {
    return ElfAddress{base_ + instruction.amount};
  }
  return std::nullopt;
}

ElfAddress GotSlots::stored_address(ElfAddress slot) const {
  const std::string bytes = file_.read_code(slot, file_.word_size());
  return {ByteReader(bytes).little_endian(bytes.size())};
}

std::string_view GotSlots::symbol_of(const Relocation& relocation) const {
  const ElfSection* table = file_.section_by_index(relocation.section->header.sh_link);
  GElf_Sym symbol;
  if (table == nullptr ||
      gelf_getsym(table->data(), static_cast<int>(GELF_R_SYM(relocation.info)), &symbol) == nullptr) {
    return {};
  }
  const char* name = elf_strptr(file_.handle(), table->header.sh_link, symbol.st_name);
  return name != nullptr ? name : "";
}

}  // namespace profgrind
