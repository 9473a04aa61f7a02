// Judges a comparison against the limit that --fail-above gives.
#pragma once

#include "pgconvert/analysis/report.h"

namespace profgrind {

struct Verdict {
  double limit = 0;
  bool is_noise_known = true;
  // Descriptions of what has grown by more than the limit. The growth of `regressions` is significant, and
  // that of `undecided` is within noise.
  std::vector<std::string> regressions = {};
  std::vector<std::string> undecided = {};

  void print(const Console& console) const;
};

// Looks at the total and at each function's self cost. `limit` is a share of the cost before.
Verdict judge_growth(const Report& report, double limit);

}  // namespace profgrind
