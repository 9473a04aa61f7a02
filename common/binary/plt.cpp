#include "binary/plt.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/flat_map.h"
#include "binary/got_slots.h"
#include "binary/instruction.h"

namespace profgrind {
namespace {

using Kind = Instruction::Kind;

class StubNamer {
 public:
  StubNamer(const ElfFile& file, SymbolTable& symbols) : file_(file), symbols_(symbols), slots_(file) {}

  // Empty if the instruction refers to no function.
  std::string name_in(const Instruction& instruction) {
    const bool pushes_index = instruction.kind == Kind::push && instruction.has_constant;
    const std::optional<ElfAddress> slot =
        pushes_index ? slots_.lazy_slot(instruction.amount) : slots_.slot_in_stub(instruction);
    const SlotTarget target = slot ? slots_.target_of(*slot) : SlotTarget();
    if (target.resolver.value == 0) return std::string(target.symbol);
    const std::optional<CodeSymbol> symbol = symbols_.find(target.resolver);
    return symbol ? symbol->name : fmt::format("{}+{:#x}", base_name(file_.path()), target.resolver.value);
  }

 private:
  const ElfFile& file_;
  SymbolTable& symbols_;
  GotSlots slots_;
};

void append_stubs(const ElfFile& file, const ElfSection& section, StubNamer& namer,
                  std::vector<CodeSymbol>& stubs) {
  // The code before the first stub is the PLT header, which calls the lazy-binding resolver.
  stubs.push_back({section.range().start, section.range().start, "[resolver]@plt"});
  std::optional<ElfAddress> block_start;
  bool is_in_header = false;
  const std::string_view code = section.bytes();
  for (size_t at = 0; at < code.size();) {
    const ElfAddress address = section.range().start + at;
    const std::optional<Instruction> instruction =
        decode_instruction(code.substr(at), address.value, file.instruction_set());
    at += instruction ? instruction->size : 1;
    if (!instruction || instruction->kind == Kind::padding || instruction->kind == Kind::trap) continue;

    if (!block_start) block_start = address;
    // The header's slots have no relocation, so looking them up would read all of the file's relocations.
    is_in_header |= instruction->kind == Kind::push && !instruction->has_constant;
    if (const std::string name = is_in_header ? "" : namer.name_in(*instruction); !name.empty()) {
      stubs.push_back({*block_start, *block_start, name + "@plt"});
    }
    if (instruction->kind == Kind::jump || instruction->kind == Kind::ret) {
      block_start.reset();
      is_in_header = false;
    }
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
