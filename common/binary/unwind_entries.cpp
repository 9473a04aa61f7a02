#include "binary/unwind_entries.h"

#include <dwarf.h>

#include <algorithm>

#include "base/byte_reader.h"

namespace profgrind {
namespace {

constexpr uint64_t largest_entry = 16 << 20;
constexpr uint64_t usual_entry_size = 128;

uint64_t read_encoded(ByteReader& reader, unsigned encoding, unsigned word_size) {
  switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
      return reader.little_endian(word_size);
    case DW_EH_PE_uleb128:
      return reader.varint();
    case DW_EH_PE_sleb128:
      return reader.signed_varint();
    case DW_EH_PE_udata4:
      return reader.little_endian(4);
    case DW_EH_PE_sdata4:
      return static_cast<uint64_t>(static_cast<int32_t>(reader.little_endian(4)));
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return reader.little_endian(8);
    default:
      throw Error("unknown pointer encoding");
  }
}

// `place` is the address of the bytes that are read.
ElfAddress read_pointer(ByteReader& reader, unsigned encoding, unsigned word_size, ElfAddress place) {
  const ElfAddress base = (encoding & 0x70) == DW_EH_PE_pcrel ? place : ElfAddress();
  return base + read_encoded(reader, encoding, word_size);
}

uint64_t widen(int32_t distance) {
  return static_cast<uint64_t>(int64_t{distance});
}

}  // namespace

UnwindEntries::UnwindEntries(const ElfFile& file, Section section) : file_(file), section_(section) {
  if (!file.is_little_endian()) return;
  if (section == Section::eh_frame) {
    open_eh_frame();
  } else {
    open_debug_frame();
  }
  if (!contents_.empty()) build_index();
}

void UnwindEntries::read_search_table(const GElf_Phdr& segment) try {
  index_base_ = {segment.p_vaddr};
  const std::string bytes = file_.read_code(index_base_, segment.p_filesz);
  ByteReader in(bytes);
  const auto [version, pointer_encoding, count_encoding, row_encoding] = in.native<std::array<uint8_t, 4>>();
  address_ = read_pointer(in, pointer_encoding, file_.word_size(), index_base_ + 4);
  if (version != 1 || count_encoding != DW_EH_PE_udata4 ||
      row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
    return;
  }
  const std::string_view rows = in.bytes(in.little_endian(4) * sizeof(IndexRow));
  if (rows.empty()) return;
  index_.resize(rows.size() / sizeof(IndexRow));
  rows.copy(reinterpret_cast<char*>(index_.data()), rows.size());
  entry_base_ = index_base_ - address_;
} catch (const Error&) {
  // The search table is damaged, but the section itself may still be readable.
}

void UnwindEntries::open_eh_frame() {
  const auto header = std::ranges::find(file_.program_headers(), PT_GNU_EH_FRAME, &GElf_Phdr::p_type);
  if (header != file_.program_headers().end() && file_.has_code()) read_search_table(*header);
  if (const ElfSection* section = file_.section(".eh_frame"); section != nullptr && index_.empty()) {
    address_ = section->range().start;
    contents_ = section->bytes();
  }
}

void UnwindEntries::open_debug_frame() {
  const ElfSection* section = file_.section(".debug_frame");
  if (section != nullptr && (section->header.sh_flags & SHF_COMPRESSED) != 0) {
    elf_compress(section->handle, 0, 0);
  } else if (section == nullptr && (section = file_.section(".zdebug_frame")) != nullptr) {
    elf_compress_gnu(section->handle, 0, 0);
  }
  if (section != nullptr) contents_ = section->bytes();
}

void UnwindEntries::build_index() {
  if (file_.code_segments().empty()) return;
  index_base_ = file_.code_segments().front().address;
  try {
    for (uint64_t offset = 0; offset < std::min<uint64_t>(contents_.size(), INT32_MAX);) {
      const Record record = read_record(offset);
      const ElfRange range = record.common ? parse_entry(record).range : ElfRange();
      const auto start = static_cast<int64_t>(range.start - index_base_);
      // The entries of functions that the linker discarded start at 0.
      if (range.start.value != 0 && range.start < range.end && std::in_range<int32_t>(start)) {
        index_.push_back({static_cast<int32_t>(start), static_cast<int32_t>(offset)});
      }
      offset = record.end;
    }
  } catch (const Error&) {
    // The entries so far are still good.
  }
  std::ranges::stable_sort(index_, {}, &IndexRow::start);
}

std::string UnwindEntries::read(uint64_t offset, uint64_t count) const {
  if (contents_.empty()) return file_.read_code(address_ + offset, count);
  return std::string(contents_.substr(std::min<uint64_t>(offset, contents_.size()), count));
}

UnwindEntries::Record UnwindEntries::read_record(uint64_t offset) const {
  std::string bytes = read(offset, usual_entry_size);
  ByteReader in(bytes);
  uint64_t length = in.little_endian(4);
  if (length == 0) return {.body = {}, .end = offset + 4, .common = {}};  // a terminator
  const bool is_long = length == UINT32_MAX;
  if (is_long) length = in.little_endian(8);
  const uint64_t id_offset = bytes.size() - in.size();
  const size_t id_size = is_long && section_ == Section::debug_frame ? 8 : 4;
  const uint64_t id = in.little_endian(id_size);
  if (length < id_size || length > largest_entry) throw Error("an unwind entry has an impossible size");
  if (id_offset + length > bytes.size()) bytes = read(offset, id_offset + length);

  ByteReader whole(bytes);
  whole.skip(id_offset + id_size);
  Record record{std::string(whole.bytes(length - id_size)), offset + id_offset + id_size,
                offset + id_offset + length, std::nullopt};
  if (section_ == Section::eh_frame) {
    if (id != 0) record.common = offset + id_offset - id;
  } else if (id != (is_long ? UINT64_MAX : UINT32_MAX)) {
    record.common = id;
  }
  return record;
}

const CommonEntry& UnwindEntries::common_entry(uint64_t offset) {
  if (const auto known = common_entries_.find(offset); known != common_entries_.end()) return known->second;
  const Record record = read_record(offset);
  ByteReader in(record.body);
  const uint8_t version = in.byte();
  const std::string_view augmentation = in.c_string();
  CommonEntry common;
  common.has_augmentation_data = augmentation.starts_with('z');
  if (record.common || (!common.has_augmentation_data && !augmentation.empty() && augmentation != "S")) {
    throw Error("unknown kind of common entry");
  }
  if (version >= 4) in.skip(2);  // the sizes of addresses and segment selectors
  common.code_factor = in.varint();
  common.data_factor = in.signed_varint();
  common.return_column = version == 1 ? in.byte() : in.varint();
  ByteReader data(common.has_augmentation_data ? in.counted_bytes() : "");
  for (const char letter : augmentation) {
    if (letter == 'R') common.pointer_encoding = data.byte();
    if (letter == 'L') data.skip(1);
    if (letter == 'P') read_encoded(data, data.byte(), file_.word_size());
    if (letter == 'S') common.is_signal_frame = true;
  }
  common.instructions = in.rest();
  return common_entries_[offset] = std::move(common);
}

UnwindEntry UnwindEntries::parse_entry(const Record& record) {
  if (!record.common) throw Error("not the entry of a function");
  const CommonEntry& common = common_entry(*record.common);
  ByteReader in(record.body);
  const ElfAddress start =
      read_pointer(in, common.pointer_encoding, file_.word_size(), address_ + record.body_offset);
  const uint64_t size = read_encoded(in, common.pointer_encoding, file_.word_size());
  if (common.has_augmentation_data) in.counted_bytes();
  return {{start, start + size}, &common, std::string(in.rest())};
}

size_t UnwindEntries::rows_up_to(ElfAddress address) const {
  const auto distance = static_cast<int64_t>(address - index_base_);
  return static_cast<size_t>(std::ranges::upper_bound(index_, distance, {}, &IndexRow::start) -
                             index_.begin());
}

const UnwindEntry* UnwindEntries::last_before(ElfAddress address) try {
  const size_t row = rows_up_to(address);
  if (row == 0) return nullptr;
  auto found = entries_by_row_.find(row);
  if (found == entries_by_row_.end()) {
    found = entries_by_row_.emplace(row, parse_entry(read_record(entry_base_ + widen(index_[row - 1].entry))))
                .first;
  }
  return found->second.range.start <= address ? &found->second : nullptr;
} catch (const Error&) {
  return nullptr;
}

std::optional<ElfAddress> UnwindEntries::next_start(ElfAddress address) const {
  const size_t row = rows_up_to(address);
  if (row == index_.size()) return std::nullopt;
  const ElfAddress start = index_base_ + widen(index_[row].start);
  return start > address ? std::optional(start) : std::nullopt;  // a damaged table may be out of order
}

}  // namespace profgrind
