// What the unwinder knows about one address of a binary.
#pragma once

#include <cstdint>

#include "model/address.h"
#include "unwind/rule.h"

namespace profgrind {

// Where a call or jump leads, as far as the instruction itself says.
struct Destination {
  enum class Kind : uint8_t { unknown, direct, through_slot };

  Kind kind = Kind::unknown;
  ElfAddress address = {};  // of the target, or of the word that holds it

  static Destination of(const Instruction& instruction) {
    if (instruction.target) return {Kind::direct, {*instruction.target}};
    return instruction.slot ? Destination{Kind::through_slot, {*instruction.slot}} : Destination();
  }
};

struct Site {
  enum class Arrival : uint8_t {
    impossible,  // this cannot be a return address
    after_call,
    exact,  // an interrupted instruction, or a trampoline that is entered without a call
  };
  enum class Caller : uint8_t {
    on_same_stack,
    unknown,  // the code is switching stacks, so the rule yields a jump target and not a caller
    // Go runs C code and parts of its runtime on the thread's own stack. The frame pointer leads back to the
    // goroutine's stack.
    on_other_stack,
  };

  Rule rule;
  Arrival arrival = Arrival::impossible;
  Caller caller = Caller::on_same_stack;
  bool may_be_entry = false;  // at the program's entry point, unless the code turns out to return
  bool lacks_unwind_info = false;
  // The function has not set the frame pointer, but its caller has. Following the frame pointer therefore
  // skips exactly that caller.
  bool has_callers_frame_pointer = false;
  uint32_t index = 0;  // counts up from 0 within a RuleCache, so callers can keep their own data in a vector
  Destination call = {};  // for a return address, the destination of the preceding call
};

}  // namespace profgrind
