#include "pgconvert/transform/merger.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "pgconvert/transform/values.h"

namespace profgrind {
namespace {

// A binary without a build id is taken for the profiled one only if it is older than the profile.
bool was_replaced(const Module& module, const MappingHints& hints) {
  return nanoseconds(open_regular_file(module.path).status().st_mtim) > hints.made_before;
}

}  // namespace

void Merger::add(Profile profile, const std::string& name, bool is_base) {
  if (first_name_.empty()) {
    first_name_ = name;
    adopt_header(profile);
  }
  const std::vector<size_t> columns = match_values(profile, name);
  sum_.has_folded_input |= profile.info.format == FileFormat::folded;
  if (!is_base) sum_.stats += profile.stats;
  const Table<StackId, StackId> stacks = add_stacks(profile);
  const Table<ThreadId, ThreadId> threads = add_threads(profile);
  const Table<LabelSetId, LabelSetId> label_sets = add_label_sets(profile.given);
  std::vector<int64_t> values(columns.size());
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    const Row& old = profile.rows[i];
    const Row sample{.stack = stacks[old.stack],
                     .thread = threads[old.thread],
                     .end = old.end,
                     .is_base = is_base != old.is_base,
                     .labels = old.labels == no_id<LabelSetId> ? old.labels : label_sets[old.labels]};
    const uint32_t row =
        find_or_make(rows_, {sample.stack, sample.thread, sample.labels, sample.end, sample.is_base}, [&] {
          sum_.rows.push_back(sample);
          sum_.values.resize(sum_.values.size() + columns.size());
          return static_cast<uint32_t>(sum_.rows.size() - 1);
        });
    for (size_t column = 0; column < columns.size(); ++column) {
      values[column] = profile.values_of(i)[columns[column]] * (is_base ? -1 : 1);
    }
    sum_.add_values(row, values);
  }
}

void Merger::adopt_header(Profile& profile) {
  sum_.is_sum = true;
  sum_.info = profile.info;
  sum_.info.has_times = false;
  sum_.value_types = profile.value_types;
  sum_.default_value = profile.default_value;
  sum_.given.notes = std::move(profile.given.notes);
}

std::vector<size_t> Merger::match_values(const Profile& profile, const std::string& name) {
  std::vector<size_t> shared;
  std::vector<size_t> columns;
  for (size_t i = 0; i < sum_.value_types.size(); ++i) {
    const std::vector<ValueType>& types = profile.value_types;
    const auto found = i < types.size() && types[i] == sum_.value_types[i]
                           ? types.begin() + static_cast<ptrdiff_t>(i)
                           : std::ranges::find(types, sum_.value_types[i]);
    if (found == types.end()) continue;
    shared.push_back(i);
    columns.push_back(static_cast<size_t>(found - types.begin()));
  }
  if (shared.size() == std::max(sum_.value_types.size(), profile.value_types.size())) return columns;

  const std::optional<size_t> needed = needed_value_ ? look_up_value(sum_, *needed_value_) : std::nullopt;
  if (!needed || std::ranges::count(shared, *needed) == 0) {
    throw Error("the values differ: {} has {}, but {} has {}{}", first_name_, list_values(sum_, true), name,
                list_values(profile, true),
                shared.empty() ? ""
                               : fmt::format("; '--value {}' takes what they share",
                                             sum_.value_types[shared.front()].name));
  }
  rearrange_values(sum_, shared);
  return columns;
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

// One file lies at another address in each run.
Table<GivenMappingId, GivenMappingId> Merger::add_mappings(const Given& given) {
  Table<GivenMappingId, GivenMappingId> ids;
  for (const GivenMapping& mapping : given.mappings) {
    const auto [found, is_new] = mappings_.try_emplace(
        {mapping.file, mapping.build_id, mapping.offset, mapping.limit - mapping.start});
    if (is_new) found->second = sum_.given.mappings.add(mapping);
    ids.add(found->second);
  }
  return ids;
}

Table<GivenFunctionId, GivenFunctionId> Merger::add_functions(Given& given) {
  Table<GivenFunctionId, GivenFunctionId> ids;
  ids.reserve(given.functions.size());
  for (GivenFunction& function : given.functions) {
    ids.add(functions_.find_or_add(
        MixingHash::mix(function.name, function.file, function.start_line),
        [&](GivenFunctionId id) { return sum_.given.functions[id] == function; },
        [&] { return sum_.given.functions.add(std::move(function)); }));
  }
  return ids;
}

Table<LocationId, LocationId> Merger::add_locations(Profile& profile) {
  const Table<SymbolId, SymbolId> symbols = add_symbols(profile);
  const Table<GivenMappingId, GivenMappingId> mappings = add_mappings(profile.given);
  const Table<GivenFunctionId, GivenFunctionId> functions = add_functions(profile.given);
  Table<LocationId, LocationId> ids;
  ids.reserve(profile.code.locations.size());
  for (Location& location : profile.code.locations) {
    location.symbol = symbols[location.symbol];
    uint64_t hash = MixingHash::mix(location.symbol, location.offset.value);
    GivenLocation* given =
        location.given == no_id<GivenLocationId> ? nullptr : &profile.given.locations[location.given];
    if (given != nullptr) {
      if (given->mapping != no_id<GivenMappingId>) {
        given->address += sum_.given.mappings[mappings[given->mapping]].start -
                          profile.given.mappings[given->mapping].start;
        given->mapping = mappings[given->mapping];
      }
      for (GivenLine& line : given->lines) {
        line.function = functions[line.function];
        hash = MixingHash::mix(hash, line.function, line.line, line.column);
      }
    }
    const auto is_it = [&](LocationId id) {
      const Location& known = sum_.code.locations[id];
      if (known.symbol != location.symbol || known.offset != location.offset) return false;
      if (known.given == no_id<GivenLocationId>) return given == nullptr && known.is_call == location.is_call;
      return given != nullptr && sum_.given.locations[known.given] == *given;
    };
    ids.add(locations_.find_or_add(hash, is_it, [&] {
      if (given != nullptr) location.given = sum_.given.locations.add(std::move(*given));
      return sum_.code.locations.add(std::move(location));
    }));
  }
  return ids;
}

Table<StackId, StackId> Merger::add_stacks(Profile& profile) {
  const Table<LocationId, LocationId> locations = add_locations(profile);
  Table<StackId, StackId> ids;
  ids.reserve(profile.code.stacks.size());
  for (const StackNode& node : profile.code.stacks) {
    ids.add(stacks_.push(node.parent == no_id<StackId> ? node.parent : ids[node.parent],
                         locations[node.location]));
  }
  return ids;
}

Table<ThreadId, ThreadId> Merger::add_threads(const Profile& profile) {
  Table<ThreadId, ThreadId> ids;
  for (const Thread& thread : profile.threads) {
    const Process& process = profile.processes[thread.process];
    const bool keeps_ids = keeps_ == Keeps::threads;
    ids.add(keeps_ == Keeps::stacks ? threads_.add({}, {})
                                    : threads_.add({keeps_ids ? process.pid : 0, process.name},
                                                   {{}, keeps_ids ? thread.tid : 0, thread.name}));
  }
  return ids;
}

Table<LabelSetId, LabelSetId> Merger::add_label_sets(Given& given) {
  Table<LabelSetId, LabelSetId> ids;
  for (std::vector<Label>& labels : given.label_sets) {
    std::erase_if(labels, [&](const Label& label) {
      const bool is_id = label.key == "pid" || label.key == "tid";
      return keeps_ == Keeps::stacks || label.key == base_label || (is_id && keeps_ == Keeps::thread_names);
    });
    const auto [found, is_new] = label_sets_.try_emplace(labels, no_id<LabelSetId>);
    if (is_new && !labels.empty()) found->second = sum_.given.label_sets.add(labels);
    ids.add(found->second);
  }
  return ids;
}

}  // namespace profgrind
