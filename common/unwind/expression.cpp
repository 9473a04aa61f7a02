#include "unwind/expression.h"

#include <dwarf.h>

#include <array>

#include "base/byte_reader.h"

namespace profgrind {
namespace {

std::optional<uint64_t> combine(uint8_t code, uint64_t left, uint64_t right) {
  const auto signed_left = static_cast<int64_t>(left);
  const auto signed_right = static_cast<int64_t>(right);
  switch (code) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_or:
      return left | right;
    case DW_OP_xor:
      return left ^ right;
    case DW_OP_shl:
      return right < 64 ? left << right : 0;
    case DW_OP_shr:
      return right < 64 ? left >> right : 0;
    case DW_OP_eq:
      return left == right;
    case DW_OP_ne:
      return left != right;
    case DW_OP_ge:
      return signed_left >= signed_right;
    case DW_OP_gt:
      return signed_left > signed_right;
    case DW_OP_le:
      return signed_left <= signed_right;
    case DW_OP_lt:
      return signed_left < signed_right;
    default:
      return std::nullopt;
  }
}

// Evaluates an operation that pushes a value without popping any.
std::optional<uint64_t> operand(const Operation& operation, const Registers& registers, uint64_t cfa) {
  const auto in_register = [&](uint64_t number, uint64_t offset) {
    return number < registers.size() ? std::optional(registers[number] + offset) : std::nullopt;
  };
  const uint8_t code = operation.code;
  if (code == DW_OP_call_frame_cfa) return cfa;
  if (code == DW_OP_bregx) return in_register(operation.first, operation.second);
  if (code == DW_OP_regx) return in_register(operation.first, 0);
  if (code >= DW_OP_breg0 && code <= DW_OP_breg31) return in_register(code - DW_OP_breg0, operation.first);
  if (code >= DW_OP_lit0 && code <= DW_OP_lit31) return code - DW_OP_lit0;
  if (code >= DW_OP_const1u && code <= DW_OP_consts) return operation.first;
  return std::nullopt;
}

Operation read_operation(ByteReader& in) {
  Operation operation{in.byte()};
  const uint8_t code = operation.code;
  if (code >= DW_OP_const1u && code <= DW_OP_const8s) {
    // Unsigned and signed constants alternate, in sizes of 1, 2, 4 and 8 bytes.
    const size_t size = size_t{1} << (code - DW_OP_const1u) / 2;
    const uint64_t sign = (code - DW_OP_const1u) % 2 != 0 ? uint64_t{1} << (8 * size - 1) : 0;
    operation.first = (in.little_endian(size) ^ sign) - sign;
  } else if (code == DW_OP_consts || (code >= DW_OP_breg0 && code <= DW_OP_breg31)) {
    operation.first = in.signed_varint();
  } else if (code == DW_OP_constu || code == DW_OP_plus_uconst || code == DW_OP_regx || code == DW_OP_bregx) {
    operation.first = in.varint();
    if (code == DW_OP_bregx) operation.second = in.signed_varint();
  }
  return operation;
}

}  // namespace

// The operands of an unsupported operation are misread, but evaluation never gets past that operation.
Expression parse_expression(std::string_view bytes) try {
  Expression expression;
  for (ByteReader in(bytes); !in.empty();) expression.push_back(read_operation(in));
  return expression;
} catch (const Error&) {
  return {{DW_OP_hi_user}};
}

std::optional<uint64_t> evaluate(const Expression& expression, const Registers& registers,
                                 const StackCopy& stack, uint64_t cfa) {
  std::array<uint64_t, 16> values{};
  size_t depth = 0;
  for (const Operation& operation : expression) {
    std::optional<uint64_t> result = operand(operation, registers, cfa);
    if (!result && depth > 0) {
      const uint64_t top = values[--depth];
      if (operation.code == DW_OP_drop) continue;
      if (operation.code == DW_OP_dup) {
        result = values[depth++];
      } else if (operation.code == DW_OP_deref) {
        result = stack.word_at(top);
      } else if (operation.code == DW_OP_plus_uconst) {
        result = top + operation.first;
      } else if (depth > 0) {
        result = combine(operation.code, values[--depth], top);
      }
    }
    if (!result || depth == values.size()) return std::nullopt;
    values[depth++] = *result;
  }
  return depth > 0 ? std::optional(values[depth - 1]) : std::nullopt;
}

}  // namespace profgrind
