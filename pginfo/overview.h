// The counts that pginfo reports, and their two forms.
#pragma once

#include <string>
#include <vector>

#include "profile/sample_counts.h"

namespace profgrind {

struct Overview {
  bool includes_callers = false;
  uint64_t processes = 0;
  uint64_t threads = 0;
  uint64_t objects = 0;
  uint64_t entries = 0;
  std::vector<int64_t> totals;  // of each value
  SampleCounts samples;
};

Overview take_overview(const Profile& profile, bool includes_callers);
std::string as_text(const Profile& profile, const Overview& overview);
std::string as_json(const Profile& profile, const Overview& overview);

}  // namespace profgrind
