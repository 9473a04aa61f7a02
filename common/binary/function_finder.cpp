#include "binary/function_finder.h"

#include <algorithm>

#include "binary/go_table.h"
#include "binary/instruction.h"
#include "binary/plt.h"
#include "binary/unwind_entries.h"
#include "binary/vdso.h"

namespace profgrind {

CodeSymbol FunctionFinder::find(ElfAddress address) {
  const ElfSection* section = file_.code_section_at(address);
  const bool is_decodable = file_.instruction_set() != InstructionSet::other;
  if (section != nullptr && is_plt_section(*section) && is_decodable) return find_plt_stub(address);
  const std::optional<CodeSymbol> symbol = symbols_.find(address);
  return symbol && symbol->has_size ? *symbol : find_unnamed(address, symbol);
}

CodeSymbol FunctionFinder::find_plt_stub(ElfAddress address) {
  if (plt_stubs_.empty()) plt_stubs_ = read_plt_stubs(file_, symbols_);
  return *std::prev(std::ranges::upper_bound(plt_stubs_, address, {}, &CodeSymbol::start));
}

CodeSymbol FunctionFinder::find_unnamed(ElfAddress address, const std::optional<CodeSymbol>& nearest) {
  const UnwindEntry* found = file_.eh_frame().last_before(address);
  const ElfRange entry = found != nullptr ? found->range : ElfRange();

  // A symbol without a size ends where the next unwind entry starts.
  if (nearest && nearest->start >= entry.start) {
    const std::optional<CodeSymbol> at_entry = symbols_.find(entry.start);
    const bool is_inner_label = entry.contains(address) && at_entry && at_entry->start == entry.start;
    CodeSymbol symbol = is_inner_label && !at_entry->has_size ? *at_entry : *nearest;
    symbol.end = entry.contains(address) ? entry.end : gap_around(address, symbol.start).end;
    return symbol;
  }

  const ElfRange gap = gap_around(address, entry.contains(address) ? entry.start : entry.end);
  const ElfRange range =
      entry.contains(address) ? ElfRange{gap.start, entry.end} : starts_.narrow(gap, address);
  CodeSymbol symbol{
      .start = range.start,
      .owner = range.start,
      .name = "",
      .end = range.end,
      .is_entry = entry.contains(address) ? range.start == entry.start : starts_.is_start(range.start)};
  if (file_.path() == vdso_name || file_.path().ends_with("/vdso")) {
    if (const std::optional<CodeSymbol> wrapper = find_vdso_wrapper(range.start)) {
      symbol.owner = wrapper->owner;
      symbol.name = wrapper->name;
    }
  }
  return symbol;
}

// The code around the address in which no symbol, unwind entry, section or segment starts.
ElfRange FunctionFinder::gap_around(ElfAddress address, ElfAddress earliest) const {
  constexpr ElfAddress no_end{UINT64_MAX};
  ElfRange gap{std::max(earliest, symbols_.end_of_previous(address)),
               std::min(symbols_.next_start(address).value_or(no_end),
                        file_.eh_frame().next_start(address).value_or(no_end))};
  const auto stay_within = [&](ElfRange range) {
    if (range.start <= address) gap.start = std::max(gap.start, range.start);
    if (range.contains(address)) gap.end = std::min(gap.end, range.end);
  };
  if (const ElfSection* section = file_.code_section_at(address)) stay_within(section->range());
  for (const Segment& segment : file_.code_segments()) {
    stay_within({segment.address, segment.address + segment.size});
  }
  if (const GoTable* table = file_.go_table()) {
    const ElfRange go_code = table->code();
    stay_within(address < go_code.start ? ElfRange{{}, go_code.start} : ElfRange{go_code.end, no_end});
  }
  return gap;
}

// In many kernels an exported vdso function is nothing but a jump to one without a symbol.
std::optional<CodeSymbol> FunctionFinder::find_vdso_wrapper(ElfAddress function) {
  for (auto start = file_.eh_frame().next_start({}); start; start = file_.eh_frame().next_start(*start)) {
    for (ElfAddress at = *start;;) {
      const std::optional<Instruction> instruction =
          decode_instruction(file_.read_code(at, max_instruction_size), at.value, file_.instruction_set());
      if (!instruction) break;
      if (instruction->kind == Instruction::Kind::jump && instruction->target == function.value) {
        return symbols_.find(*start);
      }
      if (instruction->kind != Instruction::Kind::landing) break;
      at = at + instruction->size;
    }
  }
  return std::nullopt;
}

}  // namespace profgrind
