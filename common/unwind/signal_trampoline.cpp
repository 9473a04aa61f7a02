#include "unwind/signal_trampoline.h"

#include <dwarf.h>

namespace profgrind {
namespace {

constexpr std::string_view trampoline("\x68\x11\x80\xd2\x01\x00\x00\xd4", 8);  // mov x8, #139; svc 0
// The saved x0 to x30, sp and pc follow the siginfo, the start of the ucontext and the fault address.
constexpr uint64_t saved_registers = 128 + 176 + 8;

GeneralRule restore_all_registers() {
  GeneralRule rule;
  for (uint8_t number = 0; number <= aarch64.ip; ++number) {
    rule.registers.emplace_back(
        number, Expression{{DW_OP_bregx, aarch64.sp, saved_registers + 8 * number}, {DW_OP_deref}});
  }
  rule.cfa = rule.registers[aarch64.sp].second;
  return rule;
}

}  // namespace

std::optional<Rule> signal_trampoline_rule(uint64_t address, const CodeSource& code,
                                           const Architecture& architecture) {
  if (architecture.instruction_set != InstructionSet::aarch64 ||
      (code(address, trampoline.size()) != trampoline &&
       code(address - 4, trampoline.size()) != trampoline)) {
    return std::nullopt;
  }
  static const GeneralRule general = restore_all_registers();
  return Rule{.kind = Rule::Kind::general, .is_signal_frame = true, .general = &general};
}

}  // namespace profgrind
