// Keeps the samples of chosen processes, threads and times. This runs before merging, which discards that
// information.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"

namespace profgrind {

struct Selection {
  std::vector<std::string> processes;  // ids, names or patterns
  std::vector<std::string> threads;
  std::optional<TimeRange> time;  // applied while the samples are read

  bool is_everything() const { return processes.empty() && threads.empty() && !time; }
};

// Returns the reason if no samples are left. Throws Error if the profile lacks the information that the
// selection needs.
std::optional<std::string> select_samples(Profile& profile, const Selection& selection);

}  // namespace profgrind
