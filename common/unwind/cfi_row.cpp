#include "unwind/cfi_row.h"

#include <dwarf.h>

#include <vector>

#include "base/byte_reader.h"

namespace profgrind {
namespace {

using Column = CfiRow::Column;
using ColumnKind = Column::Kind;

constexpr uint64_t most_registers = 1024;
constexpr size_t most_saved_states = 1024;

class Interpreter {
 public:
  Interpreter(const UnwindEntry& entry, ElfAddress address)
      : common_(*entry.common), distance_(address - entry.range.start) {
    run(common_.instructions);
    initial_ = row;
    run(entry.instructions);
  }

  CfiRow row;

 private:
  void run(std::string_view instructions) {
    for (in_ = ByteReader(instructions); !in_.empty() && location_ <= distance_;) {
      const uint8_t opcode = in_.byte();
      const uint8_t operand = opcode & 0x3f;
      if (opcode >= DW_CFA_restore) {
        restore(operand);
      } else if (opcode >= DW_CFA_offset) {
        set(operand, {ColumnKind::at_offset, in_.varint() * common_.data_factor});
      } else if (opcode >= DW_CFA_advance_loc) {
        location_ += operand * common_.code_factor;
      } else if (!change_cfa(opcode) && !change_state(opcode)) {
        change_register(opcode, in_.varint());
      }
    }
  }

  bool change_cfa(uint8_t opcode) {
    switch (opcode) {
      case DW_CFA_def_cfa:
      case DW_CFA_def_cfa_sf:
        change_cfa(DW_CFA_def_cfa_register);
        return change_cfa(opcode == DW_CFA_def_cfa ? DW_CFA_def_cfa_offset : DW_CFA_def_cfa_offset_sf);
      case DW_CFA_def_cfa_register:
        row.cfa_register = in_.varint();
        row.cfa_expression = {};
        return true;
      case DW_CFA_def_cfa_offset:
        row.cfa_offset = in_.varint();
        return true;
      case DW_CFA_def_cfa_offset_sf:
        row.cfa_offset = in_.signed_varint() * common_.data_factor;
        return true;
      case DW_CFA_def_cfa_expression:
        row.cfa_expression = in_.counted_bytes();
        return true;
      default:
        return false;
    }
  }

  bool change_state(uint8_t opcode) {
    switch (opcode) {
      case DW_CFA_nop:
      case DW_CFA_AARCH64_negate_ra_state:  // the unwinder removes the signature from any return address
        return true;
      case DW_CFA_GNU_args_size:
        in_.varint();
        return true;
      case DW_CFA_advance_loc1:
      case DW_CFA_advance_loc2:
      case DW_CFA_advance_loc4:
        location_ += in_.little_endian(size_t{1} << (opcode - DW_CFA_advance_loc1)) * common_.code_factor;
        return true;
      case DW_CFA_remember_state:
        if (saved_.size() == most_saved_states) throw Error("too many saved states");
        saved_.push_back(row);
        return true;
      case DW_CFA_restore_state:
        if (saved_.empty()) throw Error("no state was saved");
        row = saved_.back();
        saved_.pop_back();
        return true;
      default:
        return false;
    }
  }

  void change_register(uint8_t opcode, uint64_t number) {
    switch (opcode) {
      case DW_CFA_restore_extended:
        return restore(number);
      case DW_CFA_undefined:
        return set(number, {ColumnKind::undefined});
      case DW_CFA_same_value:
        return set(number, {});
      case DW_CFA_register:
        return set(number, {ColumnKind::in_register, in_.varint()});
      case DW_CFA_offset_extended:
        return set(number, {ColumnKind::at_offset, in_.varint() * common_.data_factor});
      case DW_CFA_offset_extended_sf:
        return set(number, {ColumnKind::at_offset, in_.signed_varint() * common_.data_factor});
      case DW_CFA_GNU_negative_offset_extended:
        return set(number, {ColumnKind::at_offset, -in_.varint() * common_.data_factor});
      case DW_CFA_val_offset:
        return set(number, {ColumnKind::is_offset, in_.varint() * common_.data_factor});
      case DW_CFA_val_offset_sf:
        return set(number, {ColumnKind::is_offset, in_.signed_varint() * common_.data_factor});
      case DW_CFA_expression:
        return set(number, {ColumnKind::at_expression, 0, in_.counted_bytes()});
      case DW_CFA_val_expression:
        return set(number, {ColumnKind::is_expression, 0, in_.counted_bytes()});
      default:
        throw Error("unknown call frame instruction");
    }
  }

  // Vector and floating-point registers are not needed to find a caller.
  void set(uint64_t number, Column column) {
    if (number >= most_registers) throw Error("no such register");
    if (number < row.columns.size()) row.columns[number] = column;
  }

  void restore(uint64_t number) {
    set(number, number < row.columns.size() ? initial_.columns[number] : Column());
  }

  const CommonEntry& common_;
  uint64_t distance_;  // from the function's start to the wanted address
  uint64_t location_ = 0;
  ByteReader in_;
  CfiRow initial_;
  std::vector<CfiRow> saved_;
};

}  // namespace

std::optional<CfiRow> find_cfi_row(const UnwindEntry& entry, ElfAddress address) try {
  return Interpreter(entry, address).row;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace profgrind
