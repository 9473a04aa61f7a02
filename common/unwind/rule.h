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
    // The CFA is a register plus an offset, the return address lies right below it, and registers are saved
    // some words below it. Nearly all code is like that.
    simple,
    general,
  };
  struct Saved {
    uint8_t number;
    uint8_t words_below_cfa;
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
  bool keeps_frame_pointer(const Architecture& architecture) const;
  // In a function that realigns its stack, gcc saves registers relative to the frame pointer, and goes on
  // saying so after the epilogue has restored it. That would skip the caller.
  bool may_outlast_frame_pointer(const Architecture& architecture) const;
  // Only the functions that resume at an exception handler save its two arguments, ax and dx.
  bool belongs_to_exception_unwinder(const Architecture& architecture) const;
  // As the rules of longjmp and setcontext do.
  bool loads_stack_pointer(const Architecture& architecture) const;
  // If the CFA comes from a word below the stack pointer: that word's offset, in two's complement.
  std::optional<uint64_t> red_zone_offset(const Architecture& architecture) const;

  // Replaces the registers with the caller's. False, and no change, if the stack copy lacks what is needed.
  bool apply(Registers& registers, const StackCopy& stack, const Architecture& architecture) const;
};

}  // namespace profgrind
