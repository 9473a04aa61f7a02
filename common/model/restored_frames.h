// A function that ends in a tail call has left the stack, and its frame is restored while recording. The
// frame's location is the jump, which is not a call. If the jump is unknown, the location is marked as a call
// at the function's first byte, where no real call can end.
#pragma once

#include "model/code_tables.h"

namespace profgrind {

// Whether only the location's function is known, and not the place in it.
inline bool is_anywhere_in_function(const CodeTables& code, const Location& location) {
  const Symbol& symbol = code.symbols[location.symbol];
  return location.is_call && location.offset == symbol.start && symbol.start.value != 0;
}

// For a location that has a callee: whether control got there without a call instruction.
inline bool is_left_without_call(const CodeTables& code, const Location& location) {
  return code.symbols[location.symbol].start.value != 0 &&
         (!location.is_call || is_anywhere_in_function(code, location));
}

}  // namespace profgrind
