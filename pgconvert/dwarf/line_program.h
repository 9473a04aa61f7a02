// Reads one unit's line table, for DWARF 2 to 5. libdw's reader sorts all rows, which mixes real rows with
// those of discarded code that starts at address 0. This reader runs the line program once, sequence by
// sequence, and keeps only the rows of the requested addresses.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/byte_reader.h"
#include "pgconvert/dwarf/debug_file.h"

namespace profgrind {

struct LineRow {
  uint64_t file = UINT64_MAX;
  uint32_t line = 0;
};

class LineProgram {
 public:
  // Reads the header. Throws Error on damage, as does `find`.
  LineProgram(const DebugFile& file, uint64_t offset, std::string_view compilation_directory);

  // Empty if the table has no such file.
  std::string file_path(uint64_t index) const;
  // A row for each of the sorted addresses.
  std::vector<LineRow> find(std::span<const ElfAddress> addresses) const;

 private:
  struct Entry {
    std::string_view name;
    uint64_t directory = 0;
  };

  void read_old_entries(ByteReader& header);
  std::vector<Entry> read_entries(ByteReader& header) const;

  const DebugFile& file_;
  std::string_view compilation_directory_;
  std::string_view line_strings_;
  size_t offset_size_ = 4;
  uint8_t instruction_size_ = 1;
  int8_t line_base_ = 0;
  uint8_t line_range_ = 1;
  std::string_view operand_counts_;  // of the standard opcodes, from 1
  std::vector<Entry> directories_;
  std::vector<Entry> files_;
  ByteReader program_;
};

}  // namespace profgrind
