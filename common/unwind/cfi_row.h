// Runs DWARF call frame instructions, to find where the registers are saved at one address.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "binary/unwind_entries.h"
#include "unwind/registers.h"

namespace profgrind {

struct CfiRow {
  struct Column {
    enum class Kind : uint8_t {
      unchanged,
      undefined,
      at_offset,  // from the CFA
      is_offset,
      in_register,
      at_expression,
      is_expression,
    };

    Kind kind = Kind::unchanged;
    uint64_t number = 0;  // an offset in two's complement, or a register
    std::string_view expression = {};
  };

  uint64_t cfa_register = no_register;
  uint64_t cfa_offset = 0;
  std::string_view cfa_expression;  // replaces the two fields above, unless it is empty
  std::array<Column, std::tuple_size_v<Registers>> columns;
};

// Returns nothing for damaged instructions. The row's expressions point into the entry.
std::optional<CfiRow> find_cfi_row(const UnwindEntry& entry, ElfAddress address);

}  // namespace profgrind
