#include "formats/gperftools_stacks.h"

#include "base/text.h"
#include "perf/maps_text.h"

namespace profgrind {

void AddressStacks::add(std::span<const uint64_t> addresses, bool starts_exactly,
                        std::span<const int64_t> values, int64_t block_size) {
  rows_.push_back({addresses.size(), starts_exactly, block_size});
  addresses_.insert(addresses_.end(), addresses.begin(), addresses.end());
  values_.insert(values_.end(), values.begin(), values.end());
}

void AddressStacks::add_map_line(std::string_view line) {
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
  if (const auto value = variables_.find(variable); value != variables_.end())
    found.path.replace(0, variable.size(), value->second);
  mappings_.push_back(
      {{found.start.value, found.start.value + found.size, found.offset.value, std::move(found.path), "", {}},
       found.inode});
}

void AddressStacks::build(Profile& profile, uint64_t modified) {
  ImportBuilder builder(profile, modified);
  std::map<uint64_t, GivenMappingId> by_limit;
  for (const auto& [mapping, inode] : mappings_)
    by_limit[mapping.limit] = builder.add_mapping(mapping, inode);
  FlatMap<std::pair<uint64_t, bool>, LocationId> locations;
  const auto location_of = [&](uint64_t address, bool is_call) {
    return find_or_make(locations, {address, is_call}, [&] {
      const auto found = by_limit.upper_bound(address);
      const bool is_mapped =
          found != by_limit.end() && profile.given.mappings[found->second].start <= address;
      return builder.add_location({is_mapped ? found->second : no_id<GivenMappingId>, address}, is_call);
    });
  };

  std::span<const uint64_t> addresses = addresses_;
  std::span<const int64_t> values = values_;
  const size_t width = profile.value_types.size();
  for (const Row& row : rows_) {
    StackId stack = no_id<StackId>;
    for (size_t i = row.depth; i-- > 0;) {
      const bool is_call = i != 0 || !row.starts_exactly;
      stack = builder.push(stack, location_of(addresses[i] - (is_call ? 1 : 0), is_call));
    }
    builder.add_sample(
        stack, values.first(width),
        row.block_size == 0 ? std::vector<Label>() : std::vector<Label>{{"bytes", "", row.block_size}});
    addresses = addresses.subspan(row.depth);
    values = values.subspan(width);
  }
}

}  // namespace profgrind
