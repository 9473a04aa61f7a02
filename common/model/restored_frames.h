// A function that makes a tail call is no longer on the stack, so its frame is restored while recording. The
// frame's location is the jump instruction, with `is_call` false. If the jump is unknown, the location is
// marked as a call at the function's first byte, where no real call can end.
#pragma once

#include "model/code_tables.h"

namespace profgrind {

// Whether only the location's function is known, and not the place in it.
inline bool is_anywhere_in_function(const CodeTables& code, const Location& location) {
  const Symbol& symbol = code.symbols[location.symbol];
  return location.is_call && location.offset == symbol.start && symbol.start.value != 0;
}

// For a location that has a callee: whether the callee was reached without a call instruction.
inline bool is_left_without_call(const CodeTables& code, const Location& location) {
  return code.symbols[location.symbol].start.value != 0 &&
         (!location.is_call || is_anywhere_in_function(code, location));
}

}  // namespace profgrind
