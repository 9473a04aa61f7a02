#include "pgconvert/transform/merger.h"

#include <cmath>
#include <numeric>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "model/process_labels.h"
#include "model/recording_limits.h"
#include "pgconvert/transform/values.h"

namespace profgrind {
namespace {

// A binary without a build id is assumed to be the profiled one only if it is older than the profile.
bool was_replaced(const Module& module, const MappingHints& hints) {
  return nanoseconds(open_regular_file(module.path).status().st_mtim) > hints.made_before;
}

std::vector<double> totals_of(const Profile& profile) {
  std::vector<double> totals(profile.value_types.size());
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    for (size_t value = 0; value < totals.size(); ++value) {
      totals[value] += std::abs(static_cast<double>(profile.values_of(i)[value]));
    }
  }
  return totals;
}

// The numbers of folded stacks without a header may be samples, nanoseconds or anything else. They are taken
// as the value that the user has named, unless their total shows that they are something else.
ValueType identify_value(const std::string& name, double total, const Profile& other,
                         const std::vector<double>& other_totals, const std::optional<std::string>& wanted) {
  const auto ratio_to = [&](double other_total) {
    return (std::max(total, other_total) + 1) / (std::min(total, other_total) + 1);
  };
  const auto closest =
      static_cast<size_t>(std::ranges::min_element(other_totals, {}, ratio_to) - other_totals.begin());
  const bool has_only_counts = other_totals.size() == 1 && other.find_value(ValueRole::sample_count);
  const size_t none = other_totals.size();
  const size_t chosen = wanted ? look_up_value(other, *wanted).value_or(none) : has_only_counts ? 0 : none;
  constexpr double plausible_change = 10;
  constexpr double largest_change = 10'000;
  const bool is_empty = total == 0 || other_totals[closest] == 0;
  if (chosen != none && (is_empty || ratio_to(other_totals[chosen]) <=
                                         (chosen == closest ? largest_change : plausible_change))) {
    return other.value_types[chosen];
  }
  throw Error(
      "{} has no header that says what its numbers are{}; write it with --all-values, or start it with a "
      "line such as 'cpu/nanoseconds'",
      name,
      ratio_to(other_totals[closest]) > largest_change
          ? fmt::format(", and their total is far from that of {}", list_values(other, true))
          : fmt::format(", and their total is closest to that of {0}; if that is right, use '--value {0}'",
                        other.value_types[closest].name));
}

// Profiles of one program often list things in the same order. So the row after the last match is tried
// before the hash table, where each search is a cache miss.
template <class Id, class OldId, class Matches, class Search>
void add_match(Table<OldId, Id>& ids, size_t row_count, Matches matches, Search search) {
  const Id next{ids.size() == 0 ? 0 : index_of(ids[OldId{ids.size() - 1}]) + 1};
  ids.add(index_of(next) < row_count && matches(next) ? next : search());
}

}  // namespace

void Merger::add(Profile profile, const std::string& name, bool is_base, uint16_t run) {
  if (!sum_.is_sum) {
    first_name_ = name;
    adopt_header(profile);
  }
  name_unnamed_value(profile, name);
  const std::vector<std::optional<size_t>> columns = match_values(profile, name);
  sum_.has_folded_input |= profile.info.format == FileFormat::folded;
  (is_base ? base_stats_ : sum_.stats) += profile.stats;
  if (is_base && !base_info_) base_info_ = profile.info;
  const Table<StackId, StackId> stacks = add_stacks(profile);
  const Table<ThreadId, ThreadId> threads = add_threads(profile);
  const Table<LabelSetId, LabelSetId> label_sets = add_label_sets(profile.imported);
  std::vector<int64_t> values(columns.size());
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    for (size_t value = 0; value < columns.size(); ++value) {
      if (const std::optional<size_t> column = columns[value]) {
        values[value] = profile.values_of(i)[*column] * (is_base ? -1 : 1);
      }
    }
    const Row& row = profile.rows[i];
    rows_.add({.stack = stacks[row.stack],
               .thread = threads[row.thread],
               .end = row.end,
               .is_base = is_base != row.is_base,
               .run = run,
               .labels = row.labels == no_id<LabelSetId> ? row.labels : label_sets[row.labels]},
              values);
  }
}

void Merger::finish() {
  sum_.rows = std::move(rows_.rows);
  sum_.values = std::move(rows_.values);
  if (shared_values_.size() != sum_.value_types.size()) rearrange_values(sum_, shared_values_);
  sum_.check_sums();
  if (!base_info_) return;
  const std::vector<std::string> input_limits = describe_limits(sum_.info, sum_.stats);
  for (const std::string& limit : describe_limits(*base_info_, base_stats_)) {
    if (std::ranges::count(input_limits, limit) == 0) sum_.remarks.push_back("in the base, " + limit);
  }
}

void Merger::adopt_header(Profile& profile) {
  sum_.is_sum = true;
  sum_.info = profile.info;
  sum_.info.has_times = false;
  sum_.value_types = profile.value_types;
  sum_.default_value = profile.default_value;
  sum_.has_unnamed_value = profile.has_unnamed_value;
  sum_.imported.header = std::move(profile.imported.header);
  first_totals_ = totals_of(profile);
  shared_values_.resize(sum_.value_types.size());
  std::iota(shared_values_.begin(), shared_values_.end(), 0);
  rows_ = RowSums(sum_.value_types.size());
}

void Merger::name_unnamed_value(Profile& profile, const std::string& name) {
  if (profile.has_unnamed_value == sum_.has_unnamed_value) return;
  if (profile.has_unnamed_value) {
    profile.value_types = {
        identify_value(name, totals_of(profile).front(), sum_, first_totals_, needed_value_)};
  } else {
    sum_.value_types = {
        identify_value(first_name_, first_totals_.front(), profile, totals_of(profile), needed_value_)};
    sum_.has_unnamed_value = false;
  }
}

std::vector<std::optional<size_t>> Merger::match_values(const Profile& profile, const std::string& name) {
  const std::vector<ValueType>& types = profile.value_types;
  std::vector<std::optional<size_t>> columns(sum_.value_types.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    // A file may have the same type twice, so the same position comes first.
    const auto found = static_cast<size_t>(std::ranges::find(types, sum_.value_types[i]) - types.begin());
    if (found < types.size()) columns[i] = i < types.size() && types[i] == types[found] ? i : found;
  }
  std::erase_if(shared_values_, [&](size_t i) { return !columns[i]; });
  if (shared_values_.size() == std::max(columns.size(), types.size())) return columns;

  const std::optional<size_t> needed = needed_value_ ? look_up_value(sum_, *needed_value_) : std::nullopt;
  if (needed && std::ranges::count(shared_values_, *needed) != 0) return columns;
  throw Error("the values differ: {} has {}, but {} has {}{}", first_name_, list_values(sum_, true), name,
              list_values(profile, true),
              shared_values_.empty() ? ""
                                     : fmt::format("; '--value {}' takes what they share",
                                                   sum_.value_types[shared_values_.front()].name));
}

Table<SymbolId, SymbolId> Merger::add_symbols(Profile& profile) {
  Table<ModuleId, ModuleId> modules;
  for (Module& module : profile.code.modules) {
    const MappingHints hints = module.identity.hints.value_or(MappingHints());
    const auto [found, is_new] = modules_.try_emplace(
        {module.kind, module.path, module.identity.key(), module.segments.empty(),
         module.identity.hints && was_replaced(module, hints), hints.mapped_end, hints.inode});
    if (is_new) found->second = sum_.code.modules.add(std::move(module));
    modules.add(found->second);
  }
  Table<SymbolId, SymbolId> ids;
  for (Symbol& symbol : profile.code.symbols) {
    symbol.module = modules[symbol.module];
    ids.add(find_or_make(symbols_, {symbol.module, symbol.start.value, symbol.name},
                         [&] { return sum_.code.symbols.add(std::move(symbol)); }));
  }
  return ids;
}

// A file is mapped at a different address in each run, so the address is not part of the key.
Table<ImportedMappingId, ImportedMappingId> Merger::add_mappings(const Imported& imported) {
  Table<ImportedMappingId, ImportedMappingId> ids;
  for (const ImportedMapping& mapping : imported.mappings) {
    const auto [found, is_new] = mappings_.try_emplace(
        {mapping.file, mapping.build_id, mapping.offset, mapping.limit - mapping.start});
    if (is_new) found->second = sum_.imported.mappings.add(mapping);
    ids.add(found->second);
  }
  return ids;
}

Table<ImportedFunctionId, ImportedFunctionId> Merger::add_functions(Imported& imported) {
  Table<ImportedFunctionId, ImportedFunctionId> ids;
  ids.reserve(imported.functions.size());
  for (ImportedFunction& function : imported.functions) {
    const auto is_equal = [&](ImportedFunctionId id) { return sum_.imported.functions[id] == function; };
    add_match(ids, sum_.imported.functions.size(), is_equal, [&] {
      return functions_.find_or_add(MixingHash::mix(function.name, function.file, function.start_line),
                                    is_equal,
                                    [&] { return sum_.imported.functions.add(std::move(function)); });
    });
  }
  return ids;
}

Table<LocationId, LocationId> Merger::add_locations(Profile& profile) {
  const Table<SymbolId, SymbolId> symbols = add_symbols(profile);
  const Table<ImportedMappingId, ImportedMappingId> mappings = add_mappings(profile.imported);
  const Table<ImportedFunctionId, ImportedFunctionId> functions = add_functions(profile.imported);
  Table<LocationId, LocationId> ids;
  ids.reserve(profile.code.locations.size());
  for (const LocationId old : profile.code.locations.ids()) {
    Location& location = profile.code.locations[old];
    location.symbol = symbols[location.symbol];
    uint64_t hash = MixingHash::mix(location.symbol, location.offset.value);
    ImportedLocation* imported = profile.imported.find(old);
    if (imported != nullptr) {
      if (imported->mapping != no_id<ImportedMappingId>) {
        imported->address += sum_.imported.mappings[mappings[imported->mapping]].start -
                             profile.imported.mappings[imported->mapping].start;
        imported->mapping = mappings[imported->mapping];
      }
      for (ImportedLine& line : imported->lines) {
        line.function = functions[line.function];
        hash = MixingHash::mix(hash, line.function, line.line, line.column);
      }
    }
    const auto is_equal = [&](LocationId id) {
      const Location& known = sum_.code.locations[id];
      if (known.symbol != location.symbol || known.offset != location.offset) return false;
      const ImportedLocation* known_imported = sum_.imported.find(id);
      if (known_imported == nullptr) return imported == nullptr && known.is_call == location.is_call;
      return imported != nullptr && *known_imported == *imported;
    };
    const auto add_new = [&] {
      const LocationId id = sum_.code.locations.add(location);
      if (imported != nullptr) sum_.imported.add(id, std::move(*imported));
      return id;
    };
    add_match(ids, sum_.code.locations.size(), is_equal,
              [&] { return locations_.find_or_add(hash, is_equal, add_new); });
  }
  return ids;
}

Table<StackId, StackId> Merger::add_stacks(Profile& profile) {
  const Table<LocationId, LocationId> locations = add_locations(profile);
  Table<StackId, StackId> ids;
  ids.reserve(profile.code.stacks.size());
  for (const StackNode& node : profile.code.stacks) {
    const StackId parent = node.parent == no_id<StackId> ? node.parent : ids[node.parent];
    const LocationId location = locations[node.location];
    const Table<StackId, StackNode>& known = sum_.code.stacks;
    add_match(
        ids, known.size(),
        [&](StackId id) { return known[id].parent == parent && known[id].location == location; },
        [&] { return stacks_.push(parent, location); });
  }
  return ids;
}

Table<ThreadId, ThreadId> Merger::add_threads(const Profile& profile) {
  Table<ThreadId, ThreadId> ids;
  for (const Thread& thread : profile.threads) {
    const Process& process = profile.processes[thread.process];
    if (row_key_ == RowKey::stacks) {
      ids.add(threads_.add({}, {}));
    } else if (row_key_ == RowKey::threads) {
      ids.add(threads_.add({process.pid, process.name, process.former_names, process.command},
                           {{}, thread.tid, thread.name}));
    } else {
      const std::string name = row_key_ == RowKey::program_names ? program_name(process) : process.name;
      ids.add(threads_.add({0, name}, {{}, 0, thread.name}));
    }
  }
  return ids;
}

Table<LabelSetId, LabelSetId> Merger::add_label_sets(Imported& imported) {
  Table<LabelSetId, LabelSetId> ids;
  for (std::vector<Label>& labels : imported.label_sets) {
    std::erase_if(labels, [&](const Label& label) {
      const bool is_id = label.key == "pid" || label.key == "tid";
      return row_key_ == RowKey::stacks || label.key == base_label || (is_id && row_key_ != RowKey::threads);
    });
    const auto [found, is_new] = label_sets_.try_emplace(labels, no_id<LabelSetId>);
    if (is_new && !labels.empty()) found->second = sum_.imported.label_sets.add(labels);
    ids.add(found->second);
  }
  return ids;
}

}  // namespace profgrind
