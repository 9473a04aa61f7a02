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
  for (const auto& [number, expression] : rule.registers) {
    const std::optional<uint64_t> value = evaluate(expression, registers, stack, *cfa);
    if (!value && number == architecture.ip) return false;
    caller[number] = value.value_or(caller[number]);
  }
  registers = caller;
  return true;
}

}  // namespace

Rule Rule::frame_pointer(const Architecture& architecture) {
  Rule rule = simple(architecture.fp, 2 * architecture.word_size);
  rule.saved[rule.saved_count++] = {architecture.fp, 2};
  return rule;
}

bool Rule::add_saved(uint8_t number, uint64_t offset, const Architecture& architecture) {
  const uint64_t words = -offset / architecture.word_size;
  if (saved_count == saved.size() || offset % architecture.word_size != 0 || words > UINT8_MAX) return false;
  saved[saved_count++] = {number, static_cast<uint8_t>(words)};
  return true;
}

bool Rule::keeps_frame_pointer(const Architecture& architecture) const {
  return kind == Kind::simple && cfa_register == architecture.fp &&
         cfa_offset == 2 * architecture.word_size &&
         std::any_of(saved.begin(), saved.begin() + saved_count,
                     [&](Saved slot) { return slot.number == architecture.fp && slot.words_below_cfa == 2; });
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
  const auto is_saved = [&](uint8_t number) {
    if (kind != Kind::general) {
      return std::ranges::count(std::span(saved).first(saved_count), number, &Saved::number) != 0;
    }
    return std::ranges::count(general->registers, number, &std::pair<uint8_t, Expression>::first) != 0;
  };
  return !is_signal_frame && is_saved(0) && is_saved(architecture.word_size == 8 ? 1 : 2);
}

bool Rule::loads_stack_pointer(const Architecture& architecture) const {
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

  const uint64_t cfa = registers[cfa_register] + static_cast<uint64_t>(int64_t{cfa_offset});
  const std::optional<uint64_t> return_address = stack.word_at(cfa - architecture.word_size);
  if (!return_address) return false;
  for (const Saved slot : std::span(saved).first(saved_count)) {
    // In an epilogue, compilers go on listing registers that have been popped. Their slots lie below the
    // stack pointer, outside the copy, and the registers are right as they are.
    const uint64_t address = cfa - uint64_t{slot.words_below_cfa} * architecture.word_size;
    registers[slot.number] = stack.word_at(address).value_or(registers[slot.number]);
  }
  registers[architecture.sp] = cfa;
  registers[architecture.ip] = *return_address;
  return true;
}

}  // namespace profgrind
