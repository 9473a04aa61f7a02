// The profiles that a comparison was made of. Each is one run of the program.
#pragma once

#include <algorithm>
#include <vector>

#include "model/profile.h"

namespace profgrind {

struct Runs {
  size_t input_count = 1;
  size_t base_count = 1;
  bool is_normalized = false;
  bool keeps_only_growth = false;  // stacks are selected by their change, so margins do not apply
  // The sum of each value's magnitudes in each run, before any filter. The input's runs come first.
  std::vector<std::vector<double>> totals = {};

  size_t count() const { return input_count + base_count; }
  bool is_base(size_t run) const { return run >= input_count; }
  size_t run_of(const Row& row) const {
    return row.is_base ? input_count + std::min<size_t>(row.run, base_count - 1)
                       : std::min<size_t>(row.run, input_count - 1);
  }

  // Call this before the profile's values are averaged, normalized or filtered.
  void add_up(const Profile& profile) {
    totals.assign(count(), std::vector<double>(profile.value_types.size()));
    for (size_t row = 0; row < profile.rows.size(); ++row) {
      double* total = totals[run_of(profile.rows[row])].data();
      for (const int64_t value : profile.values_of(row)) *total++ += static_cast<double>(std::abs(value));
    }
  }
};

}  // namespace profgrind
