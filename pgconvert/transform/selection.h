// Keeps the samples of chosen processes, threads and times. It comes before merging, which forgets them.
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

// Throws Error if the profile does not say what is asked about. If nothing is left, it gives the reason.
std::optional<std::string> select_samples(Profile& profile, const Selection& selection);

}  // namespace profgrind
