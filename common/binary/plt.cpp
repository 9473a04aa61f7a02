#include "binary/plt.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/flat_map.h"
#include "binary/instruction.h"

namespace profgrind {
namespace {

using Kind = Instruction::Kind;

struct Relocation {
  uint64_t addend = 0;
  uint64_t symbol = 0;
  const ElfSection* section = nullptr;
};

class StubNamer {
 public:
  StubNamer(const ElfFile& file, SymbolTable& symbols) : file_(file), symbols_(symbols) {
    for (const ElfSection& section : file.sections()) {
      if (section.header.sh_type == SHT_RELA || section.header.sh_type == SHT_REL) add_relocations(section);
    }
    const ElfSection* got = file.section(".got.plt");
    if (got == nullptr) got = file.section(".got");
    if (got != nullptr) got_ = got->header.sh_addr;
  }

  // Empty if the instruction refers to no function.
  std::string name_in(const Instruction& instruction) {
    if (file_.instruction_set() == InstructionSet::aarch64) {  // adrp, then a load from that page
      if (instruction.has_constant) page_ = instruction.amount;
      return instruction.kind == Kind::load ? name_of_slot(page_ + instruction.amount) : "";
    }
    if (instruction.kind == Kind::push && instruction.has_constant) {
      const uint64_t index = instruction.amount / (file_.word_size() == 8 ? 1 : sizeof(Elf32_Rel));
      return index < lazy_slots_.size() ? name_of_slot(lazy_slots_[index]) : "";
    }
    if (instruction.slot) return name_of_slot(*instruction.slot);
    // Position-independent i386 code keeps the GOT's address in a register.
    const bool uses_got_register = instruction.kind == Kind::jump && instruction.base != no_register;
    return uses_got_register ? name_of_slot(got_ + instruction.amount) : "";
  }

 private:
  void add_relocations(const ElfSection& section) {
    if ((section.header.sh_flags & SHF_ALLOC) == 0) return;
    Elf_Data* data = section.data();
    for (int i = 0;; ++i) {
      GElf_Rela entry{};
      if (GElf_Rel short_entry;
          section.header.sh_type == SHT_REL && gelf_getrel(data, i, &short_entry) != nullptr) {
        entry = {short_entry.r_offset, short_entry.r_info, 0};
      } else if (gelf_getrela(data, i, &entry) == nullptr) {
        return;
      }
      if (section.name.ends_with(".plt")) lazy_slots_.push_back(entry.r_offset);
      static_assert(R_X86_64_RELATIVE == R_386_RELATIVE);
      const uint64_t type = GELF_R_TYPE(entry.r_info);
      if (type == R_X86_64_RELATIVE || type == R_AARCH64_RELATIVE) continue;
      relocations_[entry.r_offset] = {static_cast<uint64_t>(entry.r_addend), GELF_R_SYM(entry.r_info),
                                      &section};
    }
  }

  std::string name_of_slot(uint64_t slot) {
    const auto found = relocations_.find(slot);
    if (found == relocations_.end()) return "";
    const Relocation& relocation = found->second;
    if (relocation.symbol != 0) return name_of_symbol(relocation);

    // For an ifunc, the relocation has only the resolver's address. On i386 that is stored in the GOT slot.
    ElfAddress resolver{relocation.addend};
    if (resolver.value == 0) file_.read_code({slot}, 4).copy(reinterpret_cast<char*>(&resolver.value), 4);
    const std::optional<CodeSymbol> symbol = symbols_.find(resolver);
    return symbol ? symbol->name : fmt::format("{}+{:#x}", base_name(file_.path()), resolver.value);
  }

  std::string name_of_symbol(const Relocation& relocation) const {
    const ElfSection* table = file_.section_by_index(relocation.section->header.sh_link);
    GElf_Sym symbol;
    if (table == nullptr ||
        gelf_getsym(table->data(), static_cast<int>(relocation.symbol), &symbol) == nullptr) {
      return "";
    }
    const char* name = elf_strptr(file_.handle(), table->header.sh_link, symbol.st_name);
    return name != nullptr ? name : "";
  }

  const ElfFile& file_;
  SymbolTable& symbols_;
  uint64_t got_ = 0;
  uint64_t page_ = 0;
  FlatMap<uint64_t, Relocation> relocations_;  // by slot
  std::vector<uint64_t> lazy_slots_;
};

void append_stubs(const ElfFile& file, const ElfSection& section, StubNamer& namer,
                  std::vector<CodeSymbol>& stubs) {
  // The code before the first stub is the PLT header, which calls the lazy-binding resolver.
  stubs.push_back({section.range().start, section.range().start, "[resolver]@plt"});
  std::optional<ElfAddress> block_start;
  const std::string_view code = section.bytes();
  for (size_t at = 0; at < code.size();) {
    const ElfAddress address = section.range().start + at;
    const std::optional<Instruction> instruction =
        decode_instruction(code.substr(at), address.value, file.instruction_set());
    at += instruction ? instruction->size : 1;
    if (!instruction || instruction->kind == Kind::padding || instruction->kind == Kind::trap) continue;

    if (!block_start) block_start = address;
    if (const std::string name = namer.name_in(*instruction); !name.empty()) {
      stubs.push_back({*block_start, *block_start, name + "@plt"});
    }
    if (instruction->kind == Kind::jump || instruction->kind == Kind::ret) block_start.reset();
  }
}

}  // namespace

bool is_plt_section(const ElfSection& section) {
  return section.name.starts_with(".plt") || section.name == ".iplt";
}

std::vector<CodeSymbol> read_plt_stubs(const ElfFile& file, SymbolTable& symbols) {
  StubNamer namer(file, symbols);
  std::vector<CodeSymbol> stubs;
  for (const ElfSection& section : file.sections()) {
    if (is_plt_section(section)) append_stubs(file, section, namer, stubs);
  }
  std::ranges::stable_sort(stubs, {}, &CodeSymbol::start);

  // A function's lazy-binding entry and its jump count as one stub, even if they are in different sections.
  FlatMap<std::string_view, ElfAddress> owners;
  for (CodeSymbol& stub : stubs) stub.owner = owners.try_emplace(stub.name, stub.start).first->second;
  return stubs;
}

}  // namespace profgrind
