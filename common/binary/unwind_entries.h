// Finds and parses the entries of .eh_frame and .debug_frame. .eh_frame keeps the boundaries of functions
// even after `strip`. Where the linker has left a search table, only the entries that are asked for are read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/elf_file.h"

namespace profgrind {

// A CIE (common information entry): what the entries of many functions share.
struct CommonEntry {
  uint64_t code_factor = 1;
  uint64_t data_factor = 1;  // two's complement
  uint64_t return_column = 0;
  uint8_t pointer_encoding = 0;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
  std::string instructions;
};

// An FDE (frame description entry).
struct UnwindEntry {
  ElfRange range;
  const CommonEntry* common = nullptr;
  std::string instructions;
};

// A damaged entry counts as missing.
class UnwindEntries {
 public:
  enum class Section { eh_frame, debug_frame };

  // The file must outlive this object. For .eh_frame, prefer ElfFile::eh_frame, which shares one instance.
  UnwindEntries(const ElfFile& file, Section section);

  // The entry that starts last at or before the address, whether or not it reaches that far.
  const UnwindEntry* last_before(ElfAddress address);
  // The start of the first entry after the address.
  std::optional<ElfAddress> next_start(ElfAddress address) const;

 private:
  // As in .eh_frame_hdr: a function's start and its entry, each as a distance from `index_base_`.
  struct IndexRow {
    int32_t start;
    int32_t entry;
  };
  struct Record {
    std::string body;  // what follows the id
    uint64_t body_offset = 0;
    uint64_t end = 0;
    std::optional<uint64_t> common;  // the offset of an FDE's CIE
  };

  void read_search_table(const GElf_Phdr& segment);
  void open_eh_frame();
  void open_debug_frame();
  void build_index();
  size_t rows_up_to(ElfAddress address) const;
  std::string read(uint64_t offset, uint64_t count) const;
  Record read_record(uint64_t offset) const;
  const CommonEntry& common_entry(uint64_t offset);
  UnwindEntry parse_entry(const Record& record);

  const ElfFile& file_;
  Section section_;
  ElfAddress address_;         // the address of the section
  std::string_view contents_;  // set if there is no search table, so that the whole section was read
  ElfAddress index_base_;
  uint64_t entry_base_ = 0;  // add it to IndexRow::entry to get an offset into the section
  std::vector<IndexRow> index_;
  std::map<uint64_t, CommonEntry> common_entries_;
  std::unordered_map<size_t, UnwindEntry> entries_by_row_;
};

}  // namespace profgrind
