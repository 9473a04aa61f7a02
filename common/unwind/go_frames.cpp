#include "unwind/go_frames.h"

#include "binary/go_table.h"

namespace profgrind {
namespace {

using Arrival = Site::Arrival;

// The scheduler leaves a goroutine through mcall and morestack, and may never return to it. Signal handlers
// have their own stack.
bool starts_stack(std::string_view name) {
  return name == "runtime.mcall" || name == "runtime.morestack" || name.starts_with("runtime.sigreturn");
}

// The runtime's signal handler makes it look as if the interrupted instruction had called these.
bool is_injected(std::string_view name) {
  return name == "runtime.asyncPreempt" || name == "runtime.sigpanic";
}

// The address after the instruction with which an x86-64 prologue sets the frame pointer.
std::optional<ElfAddress> find_end_of_prologue(const ElfFile& file, const GoFunction& function) {
  constexpr uint64_t longest_prologue = 96;
  const std::string code = file.read_code(
      function.range.start, std::min(function.range.end - function.range.start, longest_prologue));
  for (size_t at = 0;;) {
    const std::optional<Instruction> instruction =
        decode_instruction(std::string_view(code).substr(at), 0, InstructionSet::x86_64);
    if (!instruction || instruction->kind == Instruction::Kind::call) return std::nullopt;
    at += instruction->size;
    if (instruction->kind == Instruction::Kind::copy && instruction->subject == x86_64.fp &&
        instruction->base == x86_64.sp) {
      return function.range.start + at;
    }
  }
}

// Go saves the link register at the bottom of the frame, and the frame pointer below it.
Rule aarch64_rule(uint32_t frame_size) {
  Rule rule = Rule::simple(aarch64.sp, static_cast<int32_t>(frame_size));
  if (frame_size != 0 && !(rule.add_saved(aarch64.link, -uint64_t{frame_size}, aarch64) &&
                           rule.add_saved(aarch64.fp, -uint64_t{frame_size} - aarch64.word_size, aarch64))) {
    return {};
  }
  return rule;
}

// Before Go 1.21, the epilogue restores the frame pointer just before it raises the stack pointer.
bool has_restored_frame_pointer(const ElfFile& file, ElfAddress next) {
  const std::optional<Instruction> instruction =
      decode_instruction(file.read_code(next, max_instruction_size), 0, InstructionSet::x86_64);
  return instruction && instruction->kind == Instruction::Kind::copy && instruction->subject == x86_64.sp;
}

void describe_x86_64_frame(const ElfFile& file, const GoFunction& function, ElfAddress next,
                           uint32_t frame_size, Site& site) {
  const std::optional<ElfAddress> prologue_end = find_end_of_prologue(file, function);
  if (frame_size != 0 && prologue_end && next >= *prologue_end) {
    site.rule.add_saved(x86_64.fp, -(2 * uint64_t{x86_64.word_size}), x86_64);
    site.rule.sets_frame_pointer = site.arrival != Arrival::exact || !has_restored_frame_pointer(file, next);
  }
  site.has_callers_frame_pointer =
      !prologue_end && (function.switches_stacks || (frame_size == 0 && site.arrival == Arrival::after_call));
  if (!function.switches_stacks || (prologue_end && !site.rule.sets_frame_pointer)) return;
  site.rule = Rule::frame_pointer(x86_64);
  site.caller = Site::Caller::on_other_stack;
}

}  // namespace

std::optional<Site> derive_go_site(const ElfFile& file, const Architecture& architecture, ElfAddress next,
                                   Arrival arrival) {
  const GoTable* table = file.go_table();
  const ElfAddress address = next - (arrival == Arrival::exact ? 0 : 1);
  const std::optional<GoFunction> function = table != nullptr ? table->function_at(address) : std::nullopt;
  if (!function) return std::nullopt;

  constexpr Rule outermost{.kind = Rule::Kind::outermost};
  if (arrival == Arrival::impossible) {
    // A goroutine's first function returns to the second instruction of runtime.goexit.
    return function->name == "runtime.goexit" ? Site{outermost, Arrival::exact} : Site();
  }
  if (function->is_outermost || starts_stack(function->name)) return Site{outermost, arrival};

  Site site{{}, arrival};
  const std::optional<uint32_t> size = table->frame_size(*function, address);
  const bool is_x86_64 = architecture.instruction_set == InstructionSet::x86_64;
  // runtime.gogo also replaces the frame pointer, with that of the goroutine that it jumps to.
  if (!size || *size > INT32_MAX / 2 ||
      (function->switches_stacks && (!is_x86_64 || function->name.ends_with("gogo")))) {
    site.caller = Site::Caller::unknown;
    return site;
  }
  site.rule = architecture.has_link()
                  ? aarch64_rule(*size)
                  : Rule::simple(architecture.sp, static_cast<int32_t>(*size + architecture.word_size));
  if (is_x86_64) describe_x86_64_frame(file, *function, next, *size, site);
  if (is_injected(function->name)) {
    site.rule.is_signal_frame = true;
    // On aarch64, the handler also pushes the interrupted function's link register.
    if (architecture.has_link()) site.caller = Site::Caller::unknown;
  }
  return site;
}

}  // namespace profgrind
