// Collects the address stacks of a gperftools profile, and places them in the memory map that follows them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/import_builder.h"

namespace profgrind {

// The functions at each address, outermost first, if the profile lists them.
using AddressNames = FlatMap<uint64_t, std::vector<std::string>>;

class AddressStacks {
 public:
  explicit AddressStacks(AddressNames names) : names_(std::move(names)) {}

  // `addresses` is leaf first. All are return addresses, except the first if `starts_exactly` is set.
  void add(std::span<const uint64_t> addresses, bool starts_exactly, std::span<const int64_t> values,
           int64_t block_size = 0);
  // Takes a line of /proc/PID/maps, `START-END: PATH`, or `name=text`, which defines `$name` in later paths.
  void add_map_line(std::string_view line);
  // `modified` is the file's modification time.
  void build(Profile& profile, uint64_t modified);

 private:
  struct Row {
    size_t depth;
    bool starts_exactly;
    int64_t block_size;
  };

  const ImportedMapping* mapping_at(uint64_t address) const;
  bool has_signal_frames() const;
  std::vector<ImportedLine> lines_at(uint64_t address, bool is_call, Imported& imported);

  AddressNames names_;
  FlatMap<std::string, ImportedFunctionId> functions_;
  std::vector<Row> rows_;
  std::vector<uint64_t> addresses_;
  std::vector<int64_t> values_;
  std::vector<std::pair<ImportedMapping, uint64_t>> mappings_;  // with their inodes
  std::map<std::string, std::string, std::less<>> variables_;
};

}  // namespace profgrind
