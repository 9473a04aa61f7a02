// Fills a profile from the mappings, locations and samples of another tool's file.
#pragma once

#include <map>
#include <span>

#include "model/profile.h"
#include "model/stack_interner.h"

namespace profgrind {

class ImportBuilder {
 public:
  struct Labels {
    LabelSetId set = no_id<LabelSetId>;
    ThreadId thread{};
    bool is_base = false;
  };

  // A binary that was modified after `made_before` cannot be the one that was profiled.
  ImportBuilder(Profile& profile, uint64_t made_before);

  ImportedMappingId add_mapping(ImportedMapping mapping, uint64_t inode = 0);
  LocationId add_location(ImportedLocation imported, bool is_call = false);
  Labels add_labels(const std::vector<Label>& labels);
  StackId push(StackId parent, LocationId location) { return stacks_.push(parent, location); }
  // `stack` may be no_id.
  void add_sample(StackId stack, std::span<const int64_t> values, Labels labels);

 private:
  ThreadId thread_of(const std::vector<Label>& labels);
  StackEnd end_of(StackId stack);

  Profile& profile_;
  uint64_t made_before_;
  StackInterner stacks_;
  ThreadInterner threads_;
  SymbolId unknown_;
  LocationId empty_stack_ = no_id<LocationId>;
  Table<ImportedMappingId, SymbolId> symbols_;
  bool has_truncation_mark_ = false;  // some location is [truncated]
  Table<StackId, StackEnd> ends_;
  std::map<std::pair<std::string, std::string>, SymbolId> by_file_;
  std::map<std::vector<Label>, Labels> by_labels_;
};

}  // namespace profgrind
