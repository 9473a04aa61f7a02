#include "unwind/rule_cache.h"

#include "binary/aarch64_instruction.h"
#include "unwind/signal_trampoline.h"

namespace profgrind {

RuleCache::RuleCache(const ElfFile& file, const Architecture& architecture)
    : file_(file),
      architecture_(architecture),
      code_([&file](uint64_t start, size_t count) { return file.read_code({start}, count); }),
      call_frame_info_(file, architecture_) {}

Site RuleCache::derive(FileOffset offset, bool is_return_address) {
  // A call that does not return can be a segment's last instruction.
  const uint64_t step_back = is_return_address ? 1 : 0;
  const std::optional<ElfAddress> address = to_elf_address(file_.code_segments(), offset - step_back);
  if (!address) return {};

  if (const std::optional<Rule> rule =
          signal_trampoline_rule(address->value + step_back, code_, architecture_)) {
    return {*rule, Site::Arrival::exact};
  }
  Site site{call_frame_info_.rule_at(*address), Site::Arrival::exact};
  if (is_return_address && !site.rule.is_signal_frame) {
    const size_t before = std::min<uint64_t>(offset.value, max_instruction_size);
    if (size_of_final_call(file_.read(offset - before, before), architecture_.instruction_set) != 0) {
      site.arrival = Site::Arrival::after_call;
    } else if (starts_context(*address + 1)) {
      return {{.kind = Rule::Kind::outermost}, Site::Arrival::exact};
    } else {
      return {};
    }
  }
  // A call has overwritten the link register, whatever hand-written unwind information says.
  if (site.arrival == Site::Arrival::after_call && architecture_.has_link() &&
      site.rule.kind != Rule::Kind::outermost && !site.rule.restores(architecture_.link)) {
    site.rule = {};
  }
  if (site.rule.kind == Rule::Kind::none) {
    site.may_be_entry = is_entry_code(*address);
    site.rule = return_paths(offset, is_return_address).certain;
  } else if (site.rule.loads_stack_pointer(architecture_)) {
    site.is_switching_stacks = true;
  } else if (site.rule.belongs_to_exception_unwinder(architecture_)) {
    // During its last two calls, the exception unwinder overwrites its saved registers with the handler's.
    site.is_switching_stacks = return_paths(offset, is_return_address).calls_before_escape <= 1;
  } else if (!is_return_address && architecture_.has_link() && is_near_frame_change(*address)) {
    // Before LLVM 15, unwind information for aarch64 holds only between the prologue and the epilogue.
    if (const Rule& by_code = return_paths(offset, false).certain; by_code.kind != Rule::Kind::none) {
      site.rule = by_code;
    }
  } else if (!is_return_address && site.rule.may_outlast_frame_pointer(architecture_)) {
    const Rule& by_code = return_paths(offset, false).certain;
    if (by_code.kind == Rule::Kind::simple && by_code.saved_count == 0) site.rule = by_code;
  }
  return site;
}

const ReturnPaths& RuleCache::return_paths(FileOffset offset, bool is_return_address) {
  return find_or_make(return_paths_, {offset.value, is_return_address}, [&] {
    const std::optional<ElfAddress> address = to_elf_address(file_.code_segments(), offset);
    return address ? follow_to_return(address->value, is_return_address, code_, architecture_)
                   : ReturnPaths();
  });
}

bool RuleCache::is_near_frame_change(ElfAddress address) const {
  constexpr uint64_t reach = 64;
  const std::string code = file_.read_code(address - reach, 2 * reach);
  for (size_t at = 0; at + a64::size <= code.size(); at += a64::size) {
    const Instruction instruction =
        decode_instruction(std::string_view(code).substr(at), 0, InstructionSet::aarch64)
            .value_or(Instruction());
    const bool steps_sp = instruction.base == aarch64.sp && instruction.base_change != 0;
    if (steps_sp || (instruction.written >> aarch64.sp & 1) != 0) return true;
  }
  return false;
}

// The _start functions of the dynamic linker and of musl have no unwind information. They are recognized as
// the straight-line code at the file's entry point.
bool RuleCache::is_entry_code(ElfAddress address) {
  constexpr uint64_t longest_entry = 256;
  if (file_.entry().value == 0 || address - file_.entry() >= longest_entry) return false;
  const std::string code = file_.read_code(file_.entry(), longest_entry + max_instruction_size);
  for (size_t at = 0;;) {
    const std::optional<Instruction> instruction = decode_instruction(
        std::string_view(code).substr(at), file_.entry().value + at, architecture_.instruction_set);
    if (!instruction || instruction->kind == Instruction::Kind::ret) return false;
    // Old linkers set a library's entry point to the first function in .text. Unlike _start, it branches or
    // returns.
    if (instruction->kind == Instruction::Kind::branch) return false;
    const bool calls_it = instruction->kind == Instruction::Kind::call &&
                          instruction->target > file_.entry().value + at &&
                          instruction->target <= address.value;
    if (calls_it && *instruction->target != file_.entry().value + at + instruction->size) return false;
    at += instruction->size;
    if (address < file_.entry() + at) return true;
    if (instruction->kind == Instruction::Kind::jump || instruction->kind == Instruction::Kind::trap) {
      return false;
    }
  }
}

// makecontext makes a coroutine return to glibc's __start_context, which begins with `mov %rbx,%rsp`.
// On aarch64, its unwind information ends the stack.
bool RuleCache::starts_context(ElfAddress address) {
  if (architecture_.has_link()) return call_frame_info_.rule_at(address).kind == Rule::Kind::outermost;
  constexpr std::string_view landing = "\xf3\x0f\x1e\xfa";
  const std::string code = file_.read_code(address, max_instruction_size);
  return std::string_view(code)
      .substr(code.starts_with(landing) ? landing.size() : 0)
      .starts_with("\x48\x89\xdc");
}

}  // namespace profgrind
