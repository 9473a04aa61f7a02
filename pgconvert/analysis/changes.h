// How the total and each function changed in a comparison, and whether by more than noise.
#pragma once

#include <optional>

#include "pgconvert/analysis/frame_tree.h"
#include "pgconvert/analysis/runs.h"

namespace profgrind {

// Costs are the means of each side's runs, in the unit of the value.
struct Change {
  int64_t before = 0;
  int64_t after = 0;
  std::optional<double> margin;  // the margin of error of the difference; none if it is unknown

  int64_t difference() const { return after - before; }
  // Both are false if the margin is unknown.
  bool is_significant() const { return margin && static_cast<double>(std::abs(difference())) > *margin; }
  bool is_noise() const { return margin && !is_significant(); }
  // An amount as a share of the cost before. It is infinite for a new function.
  double relative(double amount) const {
    return amount == 0 ? 0 : amount / static_cast<double>(std::abs(before));
  }
  double growth() const { return relative(static_cast<double>(difference())); }
};

struct Changes {
  // `tree` must be the tree of `profile`. The time taken is proportional to the number of nodes times the
  // number of runs.
  Changes(const Profile& profile, const FrameTree& tree, const Runs& runs, size_t value);

  Change total;
  Table<FunctionId, Change> self;
  Table<FunctionId, Change> inclusive;
};

}  // namespace profgrind
