// The counts that pginfo reports. A finished .pgdata file stores them, so pginfo need not decode its samples.
#pragma once

#include <vector>

#include "model/sample_counts.h"

namespace profgrind {

struct Overview {
  struct CodeCounts {
    uint64_t objects = 0;
    uint64_t entries = 0;  // distinct addresses
  };

  uint64_t processes = 0;
  uint64_t threads = 0;
  CodeCounts sampled;
  CodeCounts with_callers;
  std::vector<int64_t> totals;  // of each value
  SampleCounts samples;
};

// Counts the code that appears in the samples' stacks.
class OverviewCounter {
 public:
  explicit OverviewCounter(const CodeTables& code) : code_(code) {}

  void add(StackId stack);
  void forget_stacks() { stacks_ = {}; }
  // Sets the counts of processes, threads and code.
  void fill_in(Overview& overview, const Table<ProcessId, Process>& processes,
               const Table<ThreadId, Thread>& threads) const;

 private:
  enum Use : uint8_t { unused, caller, leaf };

  Overview::CodeCounts count_code(Use least) const;

  const CodeTables& code_;
  Table<StackId, Use> stacks_;
  Table<LocationId, Use> locations_;
};

Overview overview_of(const Profile& profile);

}  // namespace profgrind
