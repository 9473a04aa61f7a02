// Derives an unwind rule for code that has no unwind information, by following its instructions to a return
// and keeping track of what they do to the stack. Hand-written assembly and some linkers' PLTs need this.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "unwind/code_source.h"
#include "unwind/rule.h"

namespace profgrind {

struct ReturnPaths {
  Rule certain;  // has kind `none` unless a path certainly leads to a return
  // Candidates for when all paths end in indirect jumps, each of which may be a tail call or a local jump.
  std::vector<Rule> possible;
  // The smallest number of calls on any path that ends in an indirect jump or returns on another stack.
  uint32_t calls_before_escape = UINT32_MAX;
  std::vector<std::shared_ptr<const GeneralRule>> storage;  // owns the general rules used above
};

// `start` is the next instruction to run.
ReturnPaths follow_to_return(uint64_t start, bool after_call, const CodeSource& code,
                             const Architecture& architecture);

}  // namespace profgrind
