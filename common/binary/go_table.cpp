#include "binary/go_table.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "base/checksum.h"

namespace profgrind {
namespace {

constexpr std::string_view magic_of_1_18("\xf0\xff\xff\xff\0\0", 6);
constexpr std::string_view magic_of_1_20("\xf1\xff\xff\xff\0\0", 6);
constexpr size_t most_inlined_calls = 1000;

// Offsets in a function's description. Its last four bytes are an id, flags, padding and a count.
enum Field : uint8_t {
  name_field = 4,
  frame_size_field = 16,
  file_field = 20,
  line_field = 24,
  program_count_field = 28,
  unit_field = 32,
  start_line_field = 36,
};
constexpr uint32_t top_frame_flag = 1;
constexpr uint32_t writes_sp_flag = 2;
constexpr uint64_t inline_index_program = 2;
constexpr uint64_t inline_tree_data = 3;

// Indexes of the words of the runtime's `moduledata`.
constexpr size_t text_word = 22;
constexpr size_t function_data_word_of_1_18 = 38;
constexpr size_t function_data_word_of_1_20 = 40;

ByteReader reader_at(std::string_view bytes, uint64_t offset) {
  ByteReader reader(bytes);
  reader.skip(offset);
  return reader;
}

uint32_t number_at(std::string_view bytes, uint64_t offset) {
  return reader_at(bytes, offset).native<uint32_t>();
}

// An external linker merges the table of a position-independent program into .data.rel.ro.
const ElfSection* find_section(const ElfFile& file) {
  for (const std::string_view name : {".gopclntab", ".data.rel.ro.gopclntab"}) {
    if (const ElfSection* section = file.section(name)) return section;
  }
  return file.section(".go.buildinfo") != nullptr ? file.section(".data.rel.ro") : nullptr;
}

}  // namespace

std::unique_ptr<GoTable> GoTable::read(const ElfFile& file) {
  const ElfSection* section = file.is_little_endian() ? find_section(file) : nullptr;
  if (section == nullptr) return nullptr;
  const std::string_view bytes = section->bytes();
  for (size_t at = 0; at < bytes.size(); at += file.word_size()) {
    const std::string_view rest = bytes.substr(at);
    if (!rest.starts_with(magic_of_1_18) && !rest.starts_with(magic_of_1_20)) continue;
    try {
      std::unique_ptr<GoTable> table(new GoTable(file));
      table->read_header(rest, section->range().start + at);
      return table;
    } catch (const Error&) {
      // Other data may look like the magic number.
    }
  }
  return nullptr;
}

void GoTable::read_header(std::string_view bytes, ElfAddress address) {
  const unsigned word = file_.word_size();
  ByteReader in(bytes);
  address_ = address;
  has_start_lines_ = in.bytes(magic_of_1_20.size()) == magic_of_1_20;
  instruction_unit_ = in.byte();
  if (in.byte() != word || instruction_unit_ == 0) throw Error("not a Go function table");
  function_count_ = in.little_endian(word);
  in.skip(word);
  text_ = {in.little_endian(word)};
  for (std::string_view* part : {&names_, &units_, &files_, &programs_, &functions_}) {
    *part = reader_at(bytes, in.little_endian(word)).rest();
  }
  if (function_count_ == 0 || function_count_ >= functions_.size() / 8) throw Error("the index is cut short");
  // The field is 0 if it is left to a relocation, and always from Go 1.26 on.
  if (text_.value == 0) text_ = {module_field(text_word)};
  if (text_.value == 0) throw Error("the start of the code is unknown");
}

// The module data starts with pointers to the table's header and to its names.
std::optional<ElfAddress> GoTable::find_module_data() const {
  const unsigned word = file_.word_size();
  const ElfSection* section = file_.section(".go.module");
  if (section == nullptr) section = file_.section(".noptrdata");
  if (section == nullptr) return std::nullopt;
  ElfAddress at = section->range().start;
  for (ByteReader in(section->bytes()); in.size() >= 2 * size_t{word}; at = at + word) {
    if (in.little_endian(word) != address_.value) continue;
    if (ByteReader(in).little_endian(word) - address_.value <= 128) return at;
  }
  return std::nullopt;
}

// Returns 0 if the module data cannot be found.
uint64_t GoTable::module_field(size_t index) const {
  if (!module_data_) module_data_ = find_module_data();
  const std::optional<ElfAddress> start = *module_data_;
  const unsigned word = file_.word_size();
  const std::string bytes = start ? file_.read_code(*start + index * word, word) : "";
  return ByteReader(bytes).little_endian(bytes.size());
}

uint64_t GoTable::record_size() const {
  return has_start_lines_ ? 44 : 40;
}

ElfAddress GoTable::entry(uint64_t index) const {
  return text_ + number_at(functions_, 8 * index);
}

uint32_t GoTable::field(const GoFunction& function, uint64_t offset) const {
  return number_at(functions_, function.record + offset);
}

std::optional<GoFunction> GoTable::function_at(ElfAddress address) const {
  if (!code().contains(address)) return std::nullopt;
  uint64_t first = 0;
  for (uint64_t last = function_count_; last - first > 1;) {
    const uint64_t middle = first + (last - first) / 2;
    (entry(middle) <= address ? first : last) = middle;
  }
  return function_by_index(first);
}

std::optional<GoFunction> GoTable::function_by_index(uint64_t index) const try {
  GoFunction function{{entry(index), entry(index + 1)}, {}};
  function.record = number_at(functions_, 8 * index + 4);
  // C code that Go's own linker has placed between Go functions has no frame sizes.
  if (field(function, frame_size_field) == 0) return std::nullopt;
  function.name = reader_at(names_, field(function, name_field)).c_string();
  const uint32_t flags = field(function, record_size() - 4) >> 8;
  function.is_outermost = (flags & top_frame_flag) != 0;
  function.switches_stacks = (flags & writes_sp_flag) != 0;
  return function;
} catch (const Error&) {
  return std::nullopt;
}

// A "program" is one of Go's pc-value tables. It is a list of pairs: a change of the value in zigzag
// encoding, and the length of code that has the new value. The value starts at -1, which means none.
std::optional<uint32_t> GoTable::value_at(uint32_t program, const GoFunction& function,
                                          ElfAddress address) const {
  if (program == 0) return std::nullopt;
  ByteReader in = reader_at(programs_, program);
  uint32_t value = UINT32_MAX;
  for (ElfAddress end = function.range.start; end <= address;) {
    const auto change = static_cast<uint32_t>(in.varint());
    if (change == 0 && end != function.range.start) return std::nullopt;
    value += (change >> 1) ^ -(change & 1);
    end = end + in.varint() * instruction_unit_;
  }
  return value <= INT32_MAX ? std::optional(value) : std::nullopt;
}

std::optional<uint32_t> GoTable::frame_size(const GoFunction& function, ElfAddress address) const try {
  return value_at(field(function, frame_size_field), function, address);
} catch (const Error&) {
  return std::nullopt;
}

GoSourceLine GoTable::position_at(const GoFunction& function, ElfAddress address) const {
  GoSourceLine position;
  if (const std::optional<uint32_t> file = value_at(field(function, file_field), function, address)) {
    const uint32_t name = number_at(units_, 4 * (uint64_t{field(function, unit_field)} + *file));
    if (name != UINT32_MAX) position.file = reader_at(files_, name).c_string();
  }
  position.line = value_at(field(function, line_field), function, address).value_or(0);
  return position;
}

std::optional<ElfAddress> GoTable::inline_tree(const GoFunction& function) const {
  const uint64_t program_count = field(function, program_count_field);
  const uint32_t data_count = field(function, record_size() - 4) >> 24;
  if (program_count <= inline_index_program || data_count <= inline_tree_data) return std::nullopt;
  const uint32_t offset = field(function, record_size() + 4 * (program_count + inline_tree_data));
  const uint64_t base =
      module_field(has_start_lines_ ? function_data_word_of_1_20 : function_data_word_of_1_18);
  return offset != UINT32_MAX && base != 0 ? std::optional(ElfAddress{base + offset}) : std::nullopt;
}

std::vector<GoSourceLine> GoTable::lines_at(const GoFunction& function, ElfAddress address) const try {
  std::vector<GoSourceLine> lines;
  const std::optional<ElfAddress> tree = inline_tree(function);
  while (tree && lines.size() < most_inlined_calls) {
    const std::optional<uint32_t> index =
        value_at(field(function, record_size() + 4 * inline_index_program), function, address);
    if (!index) break;
    // An entry of the inline tree has the callee's name, and an address whose source position is the call
    // site.
    const uint64_t size = has_start_lines_ ? 16 : 20;
    const uint64_t name_offset = has_start_lines_ ? 4 : 12;
    const std::string call = file_.read_code(*tree + *index * size, size);
    GoSourceLine& line = lines.emplace_back(position_at(function, address));
    line.function = reader_at(names_, number_at(call, name_offset)).c_string();
    if (has_start_lines_) line.function_line = number_at(call, name_offset + 8);
    address = function.range.start + number_at(call, name_offset + 4);
  }
  GoSourceLine& line = lines.emplace_back(position_at(function, address));
  line.function = function.name;
  line.function_line =
      has_start_lines_ ? field(function, start_line_field) : position_at(function, function.range.start).line;
  return lines;
} catch (const Error&) {
  return {};
}

std::optional<ElfAddress> GoTable::wrapper_of(const GoFunction& function) const {
  if (!wrappers_) {
    wrappers_.emplace();
    FlatMap<std::string_view, GoFunction> first_by_name;
    for (uint64_t index = 0; index < function_count_; ++index) {
      const std::optional<GoFunction> other = function_by_index(index);
      // Assembly defines no methods and no generic functions.
      if (!other || other->name.find_first_of("([") != std::string_view::npos) continue;
      const auto [first, is_new] = first_by_name.try_emplace(other->name, *other);
      if (is_new) continue;
      for (const GoFunction& twin : {first->second, *other}) {
        const std::vector<GoSourceLine> lines = lines_at(twin, twin.range.start);
        if (!lines.empty() && lines.back().file == "<autogenerated>") {
          (*wrappers_)[twin.name] = twin.range.start;
        }
      }
    }
  }
  const auto found = wrappers_->find(function.name);
  return found != wrappers_->end() ? std::optional(found->second) : std::nullopt;
}

uint32_t GoTable::checksum() const {
  const size_t index_end = names_.size() - functions_.size() + 8 * function_count_;
  return profgrind::checksum(names_.substr(0, index_end), 0);
}

}  // namespace profgrind
