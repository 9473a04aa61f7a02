// Derives a rule for code that has no unwind information, by following its instructions to a return and
// keeping track of what they do to the stack. Hand-written assembly and some linkers' PLTs need this.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "unwind/code_source.h"
#include "unwind/rule.h"

namespace profgrind {

struct ReturnPaths {
  Rule sure;  // of kind `none` if no path is sure to lead to a return
  // Where all paths end in computed jumps: what holds if one is a tail call, and if it stays in the function.
  std::vector<Rule> possible;
  // The fewest calls on a path that ends in a computed jump, or returns on another stack.
  uint32_t calls_before_escape = UINT32_MAX;
  std::vector<std::shared_ptr<const GeneralRule>> storage;  // what those rules point to
};

// `start` is the next instruction to run.
ReturnPaths follow_to_return(uint64_t start, bool after_call, const CodeSource& code,
                             const Architecture& architecture);

}  // namespace profgrind
