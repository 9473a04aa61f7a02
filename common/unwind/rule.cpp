#include "unwind/rule.h"

#include <dwarf.h>

#include <algorithm>
#include <span>

namespace profgrind {
namespace {

bool apply_general(const GeneralRule& rule, Registers& registers, const StackCopy& stack,
                   const Architecture& architecture) {
  const std::optional<uint64_t> cfa = evaluate(rule.cfa, registers, stack, 0);
  if (!cfa) return false;
  Registers caller = registers;
  caller[architecture.sp] = *cfa;
  bool has_ip = false;
  for (const auto& [number, expression] : rule.registers) {
    const std::optional<uint64_t> value = evaluate(expression, registers, stack, *cfa);
    if (!value && (number == architecture.ip || number == architecture.link)) return false;
    has_ip |= number == architecture.ip;
    caller[number] = value.value_or(caller[number]);
  }
  if (!has_ip && architecture.has_link()) caller[architecture.ip] = caller[architecture.link];
  registers = caller;
  return true;
}

}  // namespace

Rule Rule::frame_pointer(const Architecture& architecture) {
  Rule rule = simple(architecture.fp, 2 * architecture.word_size);
  rule.saved[rule.saved_count++] = {architecture.fp, 2};
  if (architecture.has_link()) rule.saved[rule.saved_count++] = {architecture.link, 1};
  return rule;
}

bool Rule::add_saved(uint8_t number, uint64_t offset, const Architecture& architecture) {
  const uint64_t words = -offset / architecture.word_size;
  constexpr uint32_t farthest = 0xffffff;
  if (saved_count == saved.size() || offset % architecture.word_size != 0 || words == 0 || words > farthest) {
    return false;
  }
  saved[saved_count++] = {number, static_cast<uint32_t>(words) & farthest};
  return true;
}

uint32_t Rule::slot_of(uint8_t number) const {
  for (const Saved slot : std::span(saved).first(saved_count)) {
    if (slot.number == number) return slot.words_below_cfa;
  }
  return 0;
}

bool Rule::restores(uint8_t number) const {
  if (kind != Kind::general) return slot_of(number) != 0;
  return std::ranges::count(general->registers, number, &std::pair<uint8_t, Expression>::first) != 0;
}

bool Rule::keeps_frame_pointer(const Architecture& architecture) const {
  if (kind != Kind::simple) return false;
  // On aarch64, gcc defines the CFA by the stack pointer even if the function keeps a frame pointer.
  if (architecture.has_link()) {
    return restores(architecture.link) && slot_of(architecture.fp) == slot_of(architecture.link) + 1;
  }
  if (sets_frame_pointer) return true;
  return cfa_register == architecture.fp && cfa_offset == 2 * architecture.word_size &&
         slot_of(architecture.fp) == 2;
}

bool Rule::needs_frame_pointer(const Architecture& architecture) const {
  if (kind != Kind::general) return kind == Kind::simple && cfa_register == architecture.fp;
  return std::ranges::any_of(general->cfa, [&](const Operation& operation) {
    return operation.code == DW_OP_breg0 + architecture.fp ||
           (operation.code == DW_OP_bregx && operation.first == architecture.fp);
  });
}

Rule Rule::by_frame_pointer(const Architecture& architecture) const {
  Rule rule = *this;
  rule.cfa_register = architecture.fp;
  rule.cfa_offset = static_cast<int32_t>(slot_of(architecture.fp) * architecture.word_size);
  return rule;
}

bool Rule::may_outlast_frame_pointer(const Architecture& architecture) const {
  return kind == Kind::general && general->cfa.size() == 1 &&
         std::ranges::any_of(general->registers, [&](const auto& entry) {
           const auto uses_fp = [&](const Operation& operation) {
             return operation.code == DW_OP_breg0 + architecture.fp;
           };
           return entry.first == architecture.fp && std::ranges::any_of(entry.second, uses_fp);
         });
}

bool Rule::belongs_to_exception_unwinder(const Architecture& architecture) const {
  return !is_signal_frame && restores(0) && restores(architecture.word_size == 8 ? 1 : 2);
}

bool Rule::loads_stack_pointer(const Architecture& architecture) const {
  // On aarch64, the rules of longjmp and setcontext use the first argument as the CFA and omit the stack
  // pointer.
  if (architecture.has_link()) return kind == Kind::simple && cfa_register == 0;
  return kind == Kind::general && !is_signal_frame &&
         std::ranges::any_of(general->registers, [&](const auto& entry) {
           return entry.first == architecture.sp && !entry.second.empty() &&
                  (entry.second.back().code == DW_OP_deref || entry.second.back().code == DW_OP_regx);
         });
}

std::optional<uint64_t> Rule::red_zone_offset(const Architecture& architecture) const {
  if (kind != Kind::general || general->cfa.size() < 2) return std::nullopt;
  const Operation& place = general->cfa[0];
  const bool is_below_sp =
      place.code == DW_OP_breg0 + architecture.sp && static_cast<int64_t>(place.first) < 0;
  return is_below_sp && general->cfa[1].code == DW_OP_deref ? std::optional(place.first) : std::nullopt;
}

bool Rule::apply(Registers& registers, const StackCopy& stack, const Architecture& architecture) const {
  if (kind == Kind::general) return apply_general(*general, registers, stack, architecture);

  const std::optional<Caller> caller = find_caller(registers, stack, architecture);
  if (caller) move_to(*caller, registers, stack, architecture);
  return caller.has_value();
}

std::optional<uint64_t> Rule::find_link(uint64_t cfa, const Registers& registers, const StackCopy& stack,
                                        const Architecture& architecture) const {
  const uint64_t address = cfa - uint64_t{slot_of(architecture.link)} * architecture.word_size;
  const bool is_in_register = address == cfa || (address < stack.start && cfa >= stack.start);
  return is_in_register ? registers[architecture.link] : stack.word_at(address);
}

}  // namespace profgrind
