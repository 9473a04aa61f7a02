#include "binary/cfi_program.h"

#include <dwarf.h>

#include <array>

#include "base/byte_reader.h"

namespace profgrind {
namespace {

constexpr uint64_t max_registers = 1024;
constexpr size_t max_saved_states = 1024;

// The operands of each opcode below DW_CFA_advance_loc: `r` is a register, `n` another number, `b` a block,
// `a` an address, and a digit is a constant of that many bytes.
constexpr std::array<const char*, 0x40> operands = [] {
  std::array<const char*, 0x40> table{};
  table.fill("");
  table[DW_CFA_set_loc] = "a";
  table[DW_CFA_advance_loc1] = "1";
  table[DW_CFA_advance_loc2] = "2";
  table[DW_CFA_advance_loc4] = "4";
  table[DW_CFA_MIPS_advance_loc8] = "8";
  table[DW_CFA_restore_extended] = table[DW_CFA_undefined] = table[DW_CFA_same_value] = "r";
  table[DW_CFA_offset_extended] = table[DW_CFA_offset_extended_sf] =
      table[DW_CFA_GNU_negative_offset_extended] = "rn";
  table[DW_CFA_val_offset] = table[DW_CFA_val_offset_sf] = table[DW_CFA_register] = "rn";
  table[DW_CFA_expression] = table[DW_CFA_val_expression] = "rb";
  table[DW_CFA_def_cfa] = table[DW_CFA_def_cfa_sf] = "nn";
  table[DW_CFA_def_cfa_register] = table[DW_CFA_def_cfa_offset] = table[DW_CFA_def_cfa_offset_sf] = "n";
  table[DW_CFA_GNU_args_size] = "n";
  table[DW_CFA_def_cfa_expression] = "b";
  return table;
}();

}  // namespace

bool is_within_cfi_limits(std::string_view instructions, size_t address_size) try {
  size_t saved_states = 0;
  for (ByteReader in(instructions); !in.empty();) {
    const uint8_t opcode = in.byte();
    if (opcode >= operands.size()) {
      if ((opcode & 0xc0) == DW_CFA_offset) in.varint();
      continue;
    }
    if (opcode == DW_CFA_remember_state && ++saved_states > max_saved_states) return false;
    if (opcode == DW_CFA_restore_state && saved_states != 0) --saved_states;
    for (const char* operand = operands[opcode]; *operand != '\0'; ++operand) {
      if (*operand <= '8' || *operand == 'a') {
        in.skip(*operand == 'a' ? address_size : static_cast<size_t>(*operand - '0'));
        continue;
      }
      const uint64_t number = in.varint();
      if (*operand == 'r' && number >= max_registers) return false;
      if (*operand == 'b') in.skip(number);
    }
  }
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace profgrind
