#include "pgconvert/dwarf/line_program.h"

#include <dwarf.h>

#include <algorithm>

namespace profgrind {
namespace {

std::string_view string_at(std::string_view section, uint64_t offset) {
  ByteReader strings(section);
  strings.skip(offset);
  return strings.c_string();
}

std::string within(std::string_view directory, std::string_view path) {
  if (directory.empty() || path.starts_with('/')) return std::string(path);
  return path.empty() ? std::string(directory) : fmt::format("{}/{}", directory, path);
}

// Gives each wanted address the last row at or before it.
class RowMatcher {
 public:
  RowMatcher(const ElfFile& file, std::span<const ElfAddress> addresses)
      : file_(file), addresses_(addresses), rows_(addresses.size()) {}

  void add_row(ElfAddress address, LineRow row) {
    if (!in_sequence_) {
      in_sequence_ = true;
      const auto first = std::ranges::lower_bound(addresses_, address);
      const bool was_discarded = file_.code_section_at(address) == nullptr;
      next_ = was_discarded ? addresses_.size() : static_cast<size_t>(first - addresses_.begin());
    }
    for (; next_ < addresses_.size() && addresses_[next_] < address; ++next_) rows_[next_] = last_;
    last_ = row;
  }
  void end_sequence(ElfAddress address) {
    add_row(address, {});
    in_sequence_ = false;
  }
  std::vector<LineRow> take_rows() { return std::move(rows_); }

 private:
  const ElfFile& file_;
  std::span<const ElfAddress> addresses_;
  std::vector<LineRow> rows_;
  bool in_sequence_ = false;
  size_t next_ = 0;
  LineRow last_;
};

}  // namespace

LineProgram::LineProgram(const DebugFile& file, uint64_t offset, std::string_view compilation_directory)
    : file_(file), compilation_directory_(compilation_directory), line_strings_(file.section("line_str")) {
  ByteReader section(file.section("line"));
  section.skip(offset);
  uint64_t length = section.little_endian(4);
  if (length == UINT32_MAX) length = section.little_endian(offset_size_ = 8);
  program_ = ByteReader(section.bytes(length));

  const uint64_t version = program_.little_endian(2);
  if (version < 2 || version > 5) throw Error("a line table has the unknown version {}", version);
  if (version == 5) program_.skip(2);
  ByteReader header(program_.bytes(program_.little_endian(offset_size_)));
  instruction_size_ = header.byte();
  header.skip(version >= 4 ? 2 : 1);
  line_base_ = header.native<int8_t>();
  line_range_ = header.byte();
  if (line_range_ == 0) throw Error("a line table has a bad header");
  operand_counts_ = header.bytes(header.byte() - uint64_t{1});

  if (version < 5) {
    read_old_entries(header);
  } else {
    directories_ = read_entries(header);
    files_ = read_entries(header);
  }
}

void LineProgram::read_old_entries(ByteReader& header) {
  directories_.push_back({compilation_directory_});
  for (std::string_view name; !(name = header.c_string()).empty();) directories_.push_back({name});
  files_.emplace_back();
  for (std::string_view name; !(name = header.c_string()).empty();) {
    files_.push_back({name, header.varint()});
    header.varint();
    header.varint();
  }
}

std::vector<LineProgram::Entry> LineProgram::read_entries(ByteReader& header) const {
  std::vector<std::pair<uint64_t, uint64_t>> fields(header.byte());
  for (auto& field : fields) field = {header.varint(), header.varint()};
  const uint64_t count = header.varint();
  if (count > header.size()) throw Error("a line table has a bad header");

  std::vector<Entry> entries(count);
  for (Entry& entry : entries) {
    for (const auto& [content, form] : fields) {
      std::string_view text;
      uint64_t number = 0;
      if (form == DW_FORM_line_strp || form == DW_FORM_strp) {
        text = string_at(form == DW_FORM_strp ? file_.section("str") : line_strings_,
                         header.little_endian(offset_size_));
      } else if (form == DW_FORM_string) {
        text = header.c_string();
      } else if (form == DW_FORM_udata) {
        number = header.varint();
      } else if (form == DW_FORM_data1 || form == DW_FORM_data2) {
        number = header.little_endian(form == DW_FORM_data1 ? 1 : 2);
      } else if (form == DW_FORM_data4 || form == DW_FORM_data8) {
        number = header.little_endian(form == DW_FORM_data4 ? 4 : 8);
      } else if (form == DW_FORM_data16 || form == DW_FORM_block) {
        header.skip(form == DW_FORM_block ? header.varint() : 16);
      } else {
        throw Error("a line table uses the unknown form {:#x}", form);
      }
      if (content == DW_LNCT_path) entry.name = text;
      if (content == DW_LNCT_directory_index) entry.directory = number;
    }
  }
  return entries;
}

std::string LineProgram::file_path(uint64_t index) const {
  if (index >= files_.size() || files_[index].name.empty()) return "";
  const Entry& entry = files_[index];
  if (entry.directory >= directories_.size()) return within(compilation_directory_, entry.name);
  // Directory 0 is the compilation directory, though some compilers leave it empty.
  const std::string_view directory = directories_[entry.directory].name;
  const bool is_relative = entry.directory != 0 || directory.empty();
  return within(is_relative ? within(compilation_directory_, directory) : std::string(directory), entry.name);
}

std::vector<LineRow> LineProgram::find(std::span<const ElfAddress> addresses) const {
  constexpr LineRow first_row{.file = 1, .line = 1};
  const auto opcode_base = static_cast<unsigned>(operand_counts_.size() + 1);
  RowMatcher matcher(file_.elf(), addresses);
  ElfAddress address;
  LineRow row = first_row;
  const auto advance = [&](uint64_t instructions) { address = address + instructions * instruction_size_; };

  for (ByteReader in = program_; !in.empty();) {
    const unsigned opcode = in.byte();
    if (opcode >= opcode_base) {
      advance((opcode - opcode_base) / line_range_);
      row.line += static_cast<uint32_t>(line_base_) + (opcode - opcode_base) % line_range_;
      matcher.add_row(address, row);
    } else if (opcode == 0) {
      ByteReader extended(in.counted_bytes());
      const uint8_t kind = extended.empty() ? 0 : extended.byte();
      if (kind == DW_LNE_set_address) address = {extended.little_endian(extended.size())};
      if (kind != DW_LNE_end_sequence) continue;
      matcher.end_sequence(std::exchange(address, {}));
      row = first_row;
    } else if (opcode == DW_LNS_copy) {
      matcher.add_row(address, row);
    } else if (opcode == DW_LNS_advance_pc) {
      advance(in.varint());
    } else if (opcode == DW_LNS_advance_line) {
      row.line += static_cast<uint32_t>(in.signed_varint());
    } else if (opcode == DW_LNS_set_file) {
      row.file = in.varint();
    } else if (opcode == DW_LNS_const_add_pc) {
      advance((255 - opcode_base) / line_range_);
    } else if (opcode == DW_LNS_fixed_advance_pc) {
      address = address + in.little_endian(2);
    } else {
      for (auto operands = static_cast<uint8_t>(operand_counts_[opcode - 1]); operands > 0; --operands) {
        in.varint();
      }
    }
  }
  return matcher.take_rows();
}

}  // namespace profgrind
