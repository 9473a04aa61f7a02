// Evaluates the DWARF expressions of unwind rules: PLT stubs, signal frames and realigned stacks have them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "unwind/registers.h"
#include "unwind/stack_copy.h"

namespace profgrind {

struct Operation {
  uint8_t code = 0;
  uint64_t first = 0;
  uint64_t second = 0;
};

using Expression = std::vector<Operation>;

// If the bytes are damaged or use an unsupported operation, `evaluate` fails on the result.
Expression parse_expression(std::string_view bytes);

// Returns nothing if the expression reads outside the stack copy, or uses an unsupported operation.
std::optional<uint64_t> evaluate(const Expression& expression, const Registers& registers,
                                 const StackCopy& stack, uint64_t cfa);

}  // namespace profgrind
