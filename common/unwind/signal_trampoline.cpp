#include "unwind/signal_trampoline.h"

#include <dwarf.h>

#include <numeric>
#include <span>

namespace profgrind {
namespace {

struct Trampoline {
  std::string_view code;
  size_t first_size;  // the size of the first instruction
  GeneralRule rule;
};

// `order` lists the registers in their order in memory, starting at `offset` above the stack pointer.
GeneralRule restore_all(const Architecture& architecture, uint64_t offset, std::span<const uint8_t> order) {
  GeneralRule rule;
  for (const uint8_t number : order) {
    const Expression saved{{DW_OP_bregx, architecture.sp, offset}, {DW_OP_deref}};
    rule.registers.emplace_back(number, saved);
    if (number == architecture.sp) rule.cfa = saved;
    offset += architecture.word_size;
  }
  return rule;
}

Trampoline aarch64_trampoline() {
  std::array<uint8_t, aarch64.ip + 1> order{};
  std::iota(order.begin(), order.end(), 0);
  // The registers follow the siginfo, the start of the ucontext and the fault address.
  return {{"\x68\x11\x80\xd2\x01\x00\x00\xd4", 8},  // mov x8, #139; svc 0
          4,
          restore_all(aarch64, 128 + 176 + 8, order)};
}

Trampoline x86_64_trampoline() {
  constexpr std::array<uint8_t, x86_64.ip + 1> order{8, 9, 10, 11, 12, 13, 14, 15, 5,
                                                     4, 6, 3,  1,  0,  2,  7,  16};
  // The registers follow the start of the ucontext.
  return {{"\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", 9},  // mov $15, %rax; syscall
          7,
          restore_all(x86_64, 40, order)};
}

}  // namespace

std::optional<Rule> signal_trampoline_rule(uint64_t address, const CodeSource& code,
                                           const Architecture& architecture) {
  if (architecture.word_size != 8) return std::nullopt;
  static const std::array trampolines{x86_64_trampoline(), aarch64_trampoline()};
  const Trampoline& trampoline = trampolines[architecture.instruction_set == InstructionSet::aarch64 ? 1 : 0];
  if (code(address, trampoline.code.size()) != trampoline.code &&
      code(address - trampoline.first_size, trampoline.code.size()) != trampoline.code) {
    return std::nullopt;
  }
  return Rule{.kind = Rule::Kind::general, .is_signal_frame = true, .general = &trampoline.rule};
}

}  // namespace profgrind
