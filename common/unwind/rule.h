// An unwind rule computes the caller's registers from those of the current frame. The CFA (canonical frame
// address) is the caller's stack pointer. Applying a rule needs no file and does not change the rule.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "unwind/expression.h"

namespace profgrind {

struct GeneralRule {
  Expression cfa;
  std::vector<std::pair<uint8_t, Expression>> registers;  // each yields the register's value, not its address
};

struct Rule {
  enum class Kind : uint8_t {
    none,
    outermost,
    // Covers nearly all code. The CFA is a register plus an offset, and registers are saved below it. The
    // return address is in the link register or, on x86, directly below the CFA.
    simple,
    general,
  };
  struct Saved {
    uint32_t number : 8;
    uint32_t words_below_cfa : 24;
  };
  struct Caller {
    uint64_t sp;
    uint64_t ip;
  };

  Kind kind = Kind::none;
  bool is_signal_frame = false;
  bool sets_frame_pointer = false;  // the function sets it, but the rule uses the stack pointer
  uint8_t cfa_register = 0;
  uint8_t saved_count = 0;
  int32_t cfa_offset = 0;
  std::array<Saved, 8> saved{};
  const GeneralRule* general = nullptr;

  static Rule simple(uint8_t cfa_register, int32_t cfa_offset) {
    return {.kind = Kind::simple, .cfa_register = cfa_register, .cfa_offset = cfa_offset};
  }
  static Rule frame_pointer(const Architecture& architecture);

  // Returns false if a simple rule cannot express the slot. `offset` is from the CFA, in two's complement.
  bool add_saved(uint8_t number, uint64_t offset, const Architecture& architecture);
  bool has_same_cfa(const Rule& other) const {
    return kind == other.kind && cfa_register == other.cfa_register && cfa_offset == other.cfa_offset;
  }
  bool restores(uint8_t number) const;
  // Whether the frame pointer points at the caller's saved frame pointer, followed by the return address.
  bool keeps_frame_pointer(const Architecture& architecture) const;
  bool needs_frame_pointer(const Architecture& architecture) const;
  // Rewrites a rule that keeps a frame pointer so that it does not need the stack pointer.
  Rule by_frame_pointer(const Architecture& architecture) const;
  // In a function that realigns its stack, gcc's rule stays relative to the frame pointer even after the
  // epilogue has restored that register. Applying it there would skip the caller.
  bool may_outlast_frame_pointer(const Architecture& architecture) const;
  // Recognizes functions that jump to an exception handler: only they save the handler's two argument
  // registers.
  bool belongs_to_exception_unwinder(const Architecture& architecture) const;
  // Whether the rule switches to another stack, as those of longjmp and setcontext do.
  bool loads_stack_pointer(const Architecture& architecture) const;
  // If the CFA is loaded from below the stack pointer, returns that word's offset, in two's complement.
  std::optional<uint64_t> red_zone_offset(const Architecture& architecture) const;

  // A simple rule is applied in two steps, so that the caller can be checked before the registers change.
  // Returns nothing if the return address is outside the stack copy.
  std::optional<Caller> find_caller(const Registers& registers, const StackCopy& stack,
                                    const Architecture& architecture) const {
    const uint64_t cfa = registers[cfa_register] + static_cast<uint64_t>(int64_t{cfa_offset});
    const std::optional<uint64_t> ip = architecture.has_link()
                                           ? find_link(cfa, registers, stack, architecture)
                                           : stack.word_at(cfa - architecture.word_size);
    return ip ? std::optional(Caller{cfa, *ip}) : std::nullopt;
  }
  void move_to(Caller caller, Registers& registers, const StackCopy& stack,
               const Architecture& architecture) const {
    for (size_t i = 0; i < saved_count; ++i) {
      // In an epilogue, the rule still lists registers that have been popped. Their slots are below the stack
      // pointer and so outside the copy, but the registers already hold the right values.
      const uint64_t address = caller.sp - uint64_t{saved[i].words_below_cfa} * architecture.word_size;
      registers[saved[i].number] = stack.word_at(address).value_or(registers[saved[i].number]);
    }
    registers[architecture.sp] = caller.sp;
    registers[architecture.ip] = caller.ip;
  }
  // Replaces the registers with the caller's. Returns false and changes nothing if the stack copy is too
  // short.
  bool apply(Registers& registers, const StackCopy& stack, const Architecture& architecture) const;

 private:
  // 0 if the register is not saved.
  uint32_t slot_of(uint8_t number) const;
  std::optional<uint64_t> find_link(uint64_t cfa, const Registers& registers, const StackCopy& stack,
                                    const Architecture& architecture) const;
};

}  // namespace profgrind
