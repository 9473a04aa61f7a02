// Reads .gopclntab, which gives the name, lines and frame size of every function of a Go program. The Go
// runtime needs the table itself, so stripped programs have it too. The layouts of Go 1.18 and later are
// known.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/flat_map.h"
#include "binary/elf_file.h"

namespace profgrind {

struct GoFunction {
  ElfRange range;
  std::string_view name;
  bool is_outermost = false;     // the first frame of a goroutine, thread or signal handler
  bool switches_stacks = false;  // assigns to the stack pointer, so its frame size is meaningless
  uint64_t record = 0;           // the offset of its description in the table
};

struct GoSourceLine {
  std::string_view function;
  std::string_view file;
  uint32_t line = 0;
  uint32_t function_line = 0;  // the line of the `func` keyword; 0 if unknown
};

// Lookups in a damaged table return an empty result, and never throw.
class GoTable {
 public:
  // Returns null if the file has no such table. Prefer ElfFile::go_table, which keeps the result.
  static std::unique_ptr<GoTable> read(const ElfFile& file);

  ElfRange code() const { return {entry(0), entry(function_count_)}; }
  std::optional<GoFunction> function_at(ElfAddress address) const;
  // How far the function has lowered the stack pointer when it gets to the address.
  std::optional<uint32_t> frame_size(const GoFunction& function, ElfAddress address) const;
  // Innermost first; all but the last were inlined.
  std::vector<GoSourceLine> lines_at(const GoFunction& function, ElfAddress address) const;
  // Go and its assembly have different calling conventions. A function that is called from both sides has a
  // generated wrapper of the same name. For either of the two, returns the wrapper's start.
  std::optional<ElfAddress> wrapper_of(const GoFunction& function) const;
  // Equal for two links of the same code, whether or not one was made with `-ldflags='-s -w'`.
  uint32_t checksum() const;

 private:
  explicit GoTable(const ElfFile& file) : file_(file) {}

  void read_header(std::string_view bytes, ElfAddress address);
  std::optional<ElfAddress> find_module_data() const;
  uint64_t module_field(size_t index) const;
  ElfAddress entry(uint64_t index) const;
  std::optional<GoFunction> function_by_index(uint64_t index) const;
  uint32_t field(const GoFunction& function, uint64_t offset) const;
  uint64_t record_size() const;
  std::optional<uint32_t> value_at(uint32_t program, const GoFunction& function, ElfAddress address) const;
  GoSourceLine position_at(const GoFunction& function, ElfAddress address) const;
  std::optional<ElfAddress> inline_tree(const GoFunction& function) const;

  const ElfFile& file_;
  ElfAddress address_;
  ElfAddress text_;               // function entries are offsets from here
  bool has_start_lines_ = false;  // from Go 1.20 on
  uint32_t instruction_unit_ = 1;
  uint64_t function_count_ = 0;
  std::string_view names_;
  std::string_view units_;  // for each compilation unit, the offsets of its files' names
  std::string_view files_;
  std::string_view programs_;   // the pc-value tables, which map a function's addresses to values
  std::string_view functions_;  // a sorted index, followed by the functions' descriptions
  mutable std::optional<FlatMap<std::string_view, ElfAddress>> wrappers_;  // by name; made on first use
  mutable std::optional<std::optional<ElfAddress>> module_data_;           // searched for on first use
};

}  // namespace profgrind
