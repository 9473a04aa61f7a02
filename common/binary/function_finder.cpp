#include "binary/function_finder.h"

#include <algorithm>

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
  if (!unwind_entries_) unwind_entries_ = read_unwind_entries(file_);
  const auto next = std::ranges::upper_bound(*unwind_entries_, address, {}, &ElfRange::start);
  const ElfRange entry = next == unwind_entries_->begin() ? ElfRange() : *std::prev(next);

  // A symbol without a size ends where the next unwind entry starts.
  if (nearest && nearest->start >= entry.start) {
    const std::optional<CodeSymbol> at_entry = symbols_.find(entry.start);
    const bool is_inner_label = entry.contains(address) && at_entry && at_entry->start == entry.start;
    return is_inner_label && !at_entry->has_size ? *at_entry : *nearest;
  }

  ElfAddress start =
      std::max(entry.contains(address) ? entry.start : entry.end, symbols_.end_of_previous(address));
  if (const ElfSection* section = file_.code_section_at(address)) {
    start = std::max(start, section->range().start);
  }
  for (const Segment& segment : file_.code_segments()) {
    if (segment.address <= address) start = std::max(start, segment.address);
  }
  if (file_.path() == vdso_name || file_.path().ends_with("/vdso")) {
    if (const std::optional<CodeSymbol> wrapper = find_vdso_wrapper(start)) {
      return {start, wrapper->owner, wrapper->name};
    }
  }
  return {start, start, ""};
}

// In many kernels an exported vdso function is nothing but a jump to one without a symbol.
std::optional<CodeSymbol> FunctionFinder::find_vdso_wrapper(ElfAddress function) {
  for (const ElfRange& entry : unwind_entries_.value_or(std::vector<ElfRange>())) {
    for (ElfAddress at = entry.start; at < entry.end;) {
      const std::optional<Instruction> instruction =
          decode_instruction(file_.read_code(at, max_instruction_size), at.value, file_.instruction_set());
      if (!instruction) break;
      if (instruction->kind == Instruction::Kind::jump && instruction->target == function.value) {
        return symbols_.find(entry.start);
      }
      if (instruction->kind != Instruction::Kind::landing) break;
      at = at + instruction->size;
    }
  }
  return std::nullopt;
}

}  // namespace profgrind
