// Adds up profiles that are not yet symbolized. What they have in common is stored once.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "base/id_set.h"
#include "model/profile.h"
#include "model/stack_interner.h"

namespace profgrind {

class Merger {
 public:
  // What samples are still told apart by. Most outputs show no threads, and these differ from file to file.
  enum class Keeps { stacks, thread_names, threads };

  // The values must be the same in all profiles, unless `needed_value` is given: then only that one must be.
  Merger(Profile& sum, Keeps keeps, std::optional<std::string> needed_value)
      : sum_(sum),
        keeps_(keeps),
        needed_value_(std::move(needed_value)),
        stacks_(sum.code.stacks),
        threads_(sum.processes, sum.threads) {}

  // Throws Error if the values do not fit those of the first profile.
  void add(Profile profile, const std::string& name, bool is_base);

 private:
  // Kind, path, build, whether it was unread or has been replaced, and its mapping hints.
  using ModuleKey =
      std::tuple<ModuleKind, std::string, std::pair<std::string, uint32_t>, bool, bool, uint64_t, uint64_t>;

  void adopt_header(Profile& profile);
  std::vector<size_t> match_values(const Profile& profile, const std::string& name);

  // Each of these gives the ids that the profile's rows have in the sum.
  Table<SymbolId, SymbolId> add_symbols(Profile& profile);
  Table<GivenMappingId, GivenMappingId> add_mappings(const Given& given);
  Table<GivenFunctionId, GivenFunctionId> add_functions(Given& given);
  Table<LocationId, LocationId> add_locations(Profile& profile);
  Table<StackId, StackId> add_stacks(Profile& profile);
  Table<ThreadId, ThreadId> add_threads(const Profile& profile);
  Table<LabelSetId, LabelSetId> add_label_sets(Given& given);

  Profile& sum_;
  Keeps keeps_;
  std::optional<std::string> needed_value_;
  std::string first_name_;
  StackInterner stacks_;
  ThreadInterner threads_;
  std::map<ModuleKey, ModuleId> modules_;
  FlatMap<std::tuple<ModuleId, uint64_t, std::string>, SymbolId> symbols_;
  std::map<std::tuple<std::string, std::string, uint64_t, uint64_t>, GivenMappingId> mappings_;
  IdSet<GivenFunctionId> functions_;
  IdSet<LocationId> locations_;
  std::map<std::vector<Label>, LabelSetId> label_sets_;
  FlatMap<std::tuple<StackId, ThreadId, LabelSetId, StackEnd, bool>, uint32_t> rows_;
};

}  // namespace profgrind
