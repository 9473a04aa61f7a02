// How to get from one frame's registers to its caller's. The CFA is the caller's stack pointer.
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
  std::vector<std::pair<uint8_t, Expression>> registers;  // each yields the value itself
};

struct Rule {
  enum class Kind : uint8_t {
    none,
    outermost,
    // The CFA is a register plus an offset, and registers are saved some words below it. The return address
    // is in the link register or, without one, right below the CFA. Nearly all code is like that.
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
  uint8_t cfa_register = 0;
  uint8_t saved_count = 0;
  int32_t cfa_offset = 0;
  std::array<Saved, 8> saved{};
  const GeneralRule* general = nullptr;

  static Rule simple(uint8_t cfa_register, int32_t cfa_offset) {
    return {.kind = Kind::simple, .cfa_register = cfa_register, .cfa_offset = cfa_offset};
  }
  static Rule frame_pointer(const Architecture& architecture);

  // False if a simple rule cannot express it. `offset` is from the CFA, in two's complement.
  bool add_saved(uint8_t number, uint64_t offset, const Architecture& architecture);
  bool restores(uint8_t number) const;
  // Whether the frame pointer points at the caller's, with the return address after it.
  bool keeps_frame_pointer(const Architecture& architecture) const;
  // The same rule from the frame pointer alone, for one that keeps it.
  Rule by_frame_pointer(const Architecture& architecture) const;
  // In a function that realigns its stack, gcc saves registers relative to the frame pointer, and goes on
  // saying so after the epilogue has restored it. That would skip the caller.
  bool may_outlast_frame_pointer(const Architecture& architecture) const;
  // Only the functions that resume at an exception handler save its two arguments.
  bool belongs_to_exception_unwinder(const Architecture& architecture) const;
  // As the rules of longjmp and setcontext do.
  bool loads_stack_pointer(const Architecture& architecture) const;
  // If the CFA comes from a word below the stack pointer: that word's offset, in two's complement.
  std::optional<uint64_t> red_zone_offset(const Architecture& architecture) const;

  // The two halves of applying a simple rule. Nothing if the stack copy lacks the return address.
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
      // In an epilogue, compilers go on listing registers that have been popped. Their slots lie below the
      // stack pointer, outside the copy, and the registers are right as they are.
      const uint64_t address = caller.sp - uint64_t{saved[i].words_below_cfa} * architecture.word_size;
      registers[saved[i].number] = stack.word_at(address).value_or(registers[saved[i].number]);
    }
    registers[architecture.sp] = caller.sp;
    registers[architecture.ip] = caller.ip;
  }
  // Replaces the registers with the caller's. False, and no change, if the stack copy lacks what is needed.
  bool apply(Registers& registers, const StackCopy& stack, const Architecture& architecture) const;

 private:
  // 0 if the register is not saved.
  uint32_t slot_of(uint8_t number) const;
  std::optional<uint64_t> find_link(uint64_t cfa, const Registers& registers, const StackCopy& stack,
                                    const Architecture& architecture) const;
};

}  // namespace profgrind
