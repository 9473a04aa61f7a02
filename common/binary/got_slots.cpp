#include "binary/got_slots.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace profgrind {
namespace {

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
  std::ranges::stable_sort(unread_, {}, is_for_plt);
}

bool GotSlots::is_in_got(ElfAddress slot) const {
  return std::ranges::any_of(tables_, [&](const ElfRange& table) { return table.contains(slot); });
}

void GotSlots::read_next_section() {
  const ElfSection* section = unread_.back();
  unread_.pop_back();
  Elf_Data* data = section->data();
  for (int i = 0;; ++i) {
    GElf_Rela entry{};
    if (GElf_Rel short_entry;
        section->header.sh_type == SHT_REL && gelf_getrel(data, i, &short_entry) != nullptr) {
      entry = {short_entry.r_offset, short_entry.r_info, 0};
    } else if (gelf_getrela(data, i, &entry) == nullptr) {
      return;
    }
    if (is_for_plt(section)) lazy_slots_.push_back({entry.r_offset});
    if (is_in_got({entry.r_offset})) {
      relocations_[entry.r_offset] = {entry.r_info, static_cast<uint64_t>(entry.r_addend), section};
    }
  }
}

SlotTarget GotSlots::target_of(ElfAddress slot) {
  if (!is_in_got(slot)) return {};
  while (!unread_.empty() && !relocations_.contains(slot.value)) read_next_section();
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
  while (!unread_.empty() && is_for_plt(unread_.back())) read_next_section();
  const uint64_t index = pushed / (file_.word_size() == 8 ? 1 : sizeof(Elf32_Rel));
  return index < lazy_slots_.size() ? std::optional(lazy_slots_[index]) : std::nullopt;
}

std::optional<ElfAddress> GotSlots::slot_in_stub(const Instruction& instruction) {
  using Kind = Instruction::Kind;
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
