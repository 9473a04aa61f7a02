// Machine instructions, reduced to what they do to control flow and to the stack.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "model/address.h"

namespace profgrind {

enum class InstructionSet : uint8_t { x86_64, x86_32, aarch64, other };

inline constexpr size_t max_instruction_size = 15;
inline constexpr uint8_t no_register = 0xff;

// Registers have their DWARF numbers.
struct Instruction {
  enum class Kind : uint8_t {
    other,
    padding,  // nop
    landing,  // endbr, bti
    trap,
    call,
    jump,
    branch,
    ret,
    push,  // `subject`, or `amount` where that is a constant
    pop,   // subject
    leave,
    copy,   // subject = base + amount
    load,   // subject = [base + amount]
    store,  // [base + amount] = subject
  };

  Kind kind = Kind::other;
  uint8_t size = 0;
  uint8_t subject = no_register;
  uint8_t base = no_register;
  uint8_t second = no_register;  // loaded or stored in the word after `subject`
  bool has_constant = false;
  uint32_t written = 0;            // a bit for each general register that changes
  uint64_t amount = 0;             // two's complement
  uint64_t base_change = 0;        // added to `base` after a load or store
  std::optional<uint64_t> target;  // of a direct call, jump or branch
  std::optional<uint64_t> slot;    // the address of a memory operand that depends on no general register
};

bool is_x86(InstructionSet set);
// Returns nothing for an invalid instruction, and for InstructionSet::other.
std::optional<Instruction> decode_instruction(std::string_view code, uint64_t address, InstructionSet set);
// A faster way to get only the size. Returns 0 for an invalid instruction.
size_t instruction_size(std::string_view code, InstructionSet set);
// Also faster than decoding. Returns the kind and the size, but copies, loads and stores may be reported as
// `other`.
std::pair<Instruction::Kind, size_t> classify_instruction(std::string_view code, InstructionSet set);
// The target of a direct call, jump or branch. `code` is exactly that instruction.
std::optional<ElfAddress> direct_target(std::string_view code, ElfAddress address, InstructionSet set);
// Returns the size of the shortest call instruction at the end of `code`, or 0 if there is none.
size_t size_of_final_call(std::string_view code, InstructionSet set);

}  // namespace profgrind
