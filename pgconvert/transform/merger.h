// Adds up profiles that are not yet symbolized. What they have in common is stored once.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "base/id_set.h"
#include "model/profile.h"
#include "model/row_sums.h"
#include "model/stack_interner.h"

namespace profgrind {

class Merger {
 public:
  // Which rows are kept separate in the sum. Most outputs show no threads, and thread ids differ from run to
  // run.
  enum class RowKey { stacks, program_names, thread_names, threads };

  // All profiles must have the same value types. If `needed_value` is given, they need to share only that
  // one.
  Merger(Profile& sum, RowKey row_key, std::optional<std::string> needed_value)
      : sum_(sum),
        row_key_(row_key),
        needed_value_(std::move(needed_value)),
        stacks_(sum.code.stacks),
        threads_(sum.processes, sum.threads) {}

  // Throws Error if the values do not fit those of the first profile.
  // Rows with different `run` numbers stay apart.
  void add(Profile profile, const std::string& name, bool is_base, uint16_t run = 0);
  // Call this once, after the last profile.
  void finish();

 private:
  // The kind, path and build; whether the file was unreadable; whether it has been replaced; its mapped size
  // and inode.
  using ModuleKey =
      std::tuple<ModuleKind, std::string, std::pair<std::string, uint32_t>, bool, bool, uint64_t, uint64_t>;

  void adopt_header(Profile& profile);
  void name_unnamed_value(Profile& profile, const std::string& name);
  // For each of the sum's values, its column in the profile.
  std::vector<std::optional<size_t>> match_values(const Profile& profile, const std::string& name);

  // Each of these copies one table, and maps the profile's ids to the sum's.
  Table<SymbolId, SymbolId> add_symbols(Profile& profile);
  Table<ImportedMappingId, ImportedMappingId> add_mappings(const Imported& imported);
  Table<ImportedFunctionId, ImportedFunctionId> add_functions(Imported& imported);
  Table<LocationId, LocationId> add_locations(Profile& profile);
  Table<StackId, StackId> add_stacks(Profile& profile);
  Table<ThreadId, ThreadId> add_threads(const Profile& profile);
  Table<LabelSetId, LabelSetId> add_label_sets(Imported& imported);

  Profile& sum_;
  RowKey row_key_;
  std::optional<std::string> needed_value_;
  std::string first_name_;
  std::vector<double> first_totals_;
  std::vector<size_t> shared_values_;  // the values that all profiles so far have
  RowSums rows_{0};
  std::optional<RecordingInfo> base_info_;
  RecordingStats base_stats_;
  StackInterner stacks_;
  ThreadInterner threads_;
  std::map<ModuleKey, ModuleId> modules_;
  FlatMap<std::tuple<ModuleId, uint64_t, std::string>, SymbolId> symbols_;
  std::map<std::tuple<std::string, std::string, uint64_t, uint64_t>, ImportedMappingId> mappings_;
  IdSet<ImportedFunctionId> functions_;
  IdSet<LocationId> locations_;
  std::map<std::vector<Label>, LabelSetId> label_sets_;
};

}  // namespace profgrind
