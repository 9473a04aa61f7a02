#include "formats/gperftools/gperftools_stacks.h"

#include <climits>

#include "base/file.h"
#include "base/text.h"
#include "capture/procfs/maps_text.h"
#include "model/limits.h"

namespace profgrind {

void AddressStacks::add(std::span<const uint64_t> addresses, bool starts_exactly,
                        std::span<const int64_t> values, int64_t block_size) {
  check_depth(addresses.size());
  check_limit(rows_.size() + 1, most_rows, "samples");
  check_limit(addresses_.size(), most_frames, "frames");
  rows_.push_back({addresses.size(), starts_exactly, block_size});
  addresses_.insert(addresses_.end(), addresses.begin(), addresses.end());
  values_.insert(values_.end(), values.begin(), values.end());
}

void AddressStacks::add_map_line(std::string_view line) {
  check_limit(mappings_.size() + variables_.size(), most_mappings, "mappings");
  std::string_view rest = line = trim(line);
  std::string_view range = take_word(rest);
  if (range.find('=') != std::string_view::npos) {
    const std::string name(take_until(line, '='));
    variables_['$' + name] = line;
    return;
  }
  MappingRecord found;
  if (range.ends_with(':')) {
    found.start = {parse_number(take_until(range, '-'), 16).value_or(0)};
    found.size = parse_number(take_until(range, ':'), 16).value_or(0) - found.start.value;
    found.path = take_word(rest);
    if (std::string_view offset = take_word(rest); offset.starts_with("(@")) {
      found.offset = {parse_number(offset.substr(2, offset.size() - 3), 16).value_or(0)};
    }
  } else if (std::vector<ListedMapping> listed = parse_maps(line);
             !listed.empty() && listed.front().is_executable) {
    found = std::move(listed.front().mapping);
  }
  if (found.size == 0) return;
  const std::string_view variable = std::string_view(found.path).substr(0, found.path.find('/'));
  if (const auto value = variables_.find(variable); value != variables_.end()) {
    found.path.replace(0, variable.size(), value->second.substr(0, PATH_MAX));
  }
  mappings_.push_back(
      {{found.start.value, found.start.value + found.size, found.offset.value, std::move(found.path), "", {}},
       found.inode});
}

const ImportedMapping* AddressStacks::mapping_at(uint64_t address) const {
  for (const auto& [mapping, inode] : mappings_) {
    if (mapping.start <= address && address < mapping.limit) return &mapping;
  }
  return nullptr;
}

// Old releases put the profiler's own signal trampoline after each sampled address. A second frame that all
// stacks share can also be a real caller, but the trampoline is aligned, lies in the C library, and has code
// from elsewhere on both sides.
bool AddressStacks::has_signal_frames() const {
  if (rows_.empty() || !rows_.front().starts_exactly || rows_.front().depth < 2) return false;
  const uint64_t second = addresses_[1];
  const ImportedMapping* library = mapping_at(second);
  if (library == nullptr || second % 16 != 0) return false;
  const std::string_view name = base_name(library->file);
  if (!name.starts_with("libpthread") && !name.starts_with("libc-") && !name.starts_with("libc.")) {
    return false;
  }
  const auto is_outside = [&](uint64_t address) {
    return address < library->start || address >= library->limit;
  };
  bool stands_alone = false;
  size_t first = 0;
  for (const Row& row : rows_) {
    if (row.depth < 2 || addresses_[first + 1] != second) return false;
    stands_alone |= row.depth > 2 && is_outside(addresses_[first]) && is_outside(addresses_[first + 2]);
    first += row.depth;
  }
  return stands_alone;
}

// A call's name is listed either under the call's last byte or under the return address.
std::vector<ImportedLine> AddressStacks::lines_at(uint64_t address, bool is_call, Imported& imported) {
  auto found = names_.find(address);
  if (found == names_.end() && is_call) found = names_.find(address + 1);
  if (found == names_.end()) return {};
  std::vector<ImportedLine> lines;
  for (const std::string& name : found->second) {
    lines.push_back({find_or_make(functions_, name, [&] { return imported.functions.add({name, name}); })});
  }
  std::ranges::reverse(lines);
  return lines;
}

void AddressStacks::build(Profile& profile, uint64_t modified) {
  ImportBuilder builder(profile, modified);
  std::map<uint64_t, ImportedMappingId> by_limit;
  for (const auto& [mapping, inode] : mappings_) {
    by_limit[mapping.limit] = builder.add_mapping(mapping, inode);
  }
  FlatMap<std::pair<uint64_t, bool>, LocationId> locations;
  const auto location_of = [&](uint64_t address, bool is_call) {
    return find_or_make(locations, {address, is_call}, [&] {
      const auto found = by_limit.upper_bound(address);
      const bool is_mapped =
          found != by_limit.end() && profile.imported.mappings[found->second].start <= address;
      return builder.add_location({is_mapped ? found->second : no_id<ImportedMappingId>, address,
                                   lines_at(address, is_call, profile.imported)},
                                  is_call);
    });
  };

  const bool skips_second = has_signal_frames();
  std::span<const uint64_t> addresses = addresses_;
  std::span<const int64_t> values = values_;
  const size_t width = profile.value_types.size();
  for (const Row& row : rows_) {
    StackId stack = no_id<StackId>;
    for (size_t i = row.depth; i-- > 0;) {
      if (i == 1 && skips_second) continue;
      const bool is_call = i != 0 || !row.starts_exactly;
      stack = builder.push(stack, location_of(addresses[i] - (is_call ? 1 : 0), is_call));
    }
    builder.add_sample(
        stack, values.first(width),
        builder.add_labels(row.block_size == 0 ? std::vector<Label>()
                                               : std::vector<Label>{{"bytes", "", row.block_size}}));
    addresses = addresses.subspan(row.depth);
    values = values.subspan(width);
  }
}

}  // namespace profgrind
