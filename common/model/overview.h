// The counts of a profile that pginfo reports.
#pragma once

#include <array>
#include <vector>

#include "model/sample_counts.h"

namespace profgrind {

struct Overview {
  // Files and distinct addresses.
  struct Reach {
    uint64_t objects = 0;
    uint64_t entries = 0;
  };

  uint64_t processes = 0;
  uint64_t threads = 0;
  Reach sampled;
  Reach with_callers;
  std::vector<int64_t> totals;  // of each value
  SampleCounts samples;
};

// For a profile whose samples may come and go, while all else stays.
class OverviewCounter {
 public:
  void add_samples(const Profile& profile);
  Overview result(const Profile& profile) const;

 private:
  enum Use : uint8_t { unused, caller, leaf };

  Overview::Reach reach(const Profile& profile, Use least) const;

  Overview counts_;
  Table<StackId, Use> stacks_;
  Table<LocationId, Use> locations_;
};

}  // namespace profgrind
