// Times commands without a shell in between.
#pragma once

#include <string>
#include <vector>

namespace profgrind::testing {

using Words = std::vector<std::string>;

struct Usage {
  double milliseconds = 0;
  double own_cpu_milliseconds = 0;
  double children_cpu_milliseconds = 0;
};

// Discards the command's output. Throws Error unless it succeeds.
Usage measure(Words command, const std::string& directory);

// The median of each command's runs. The commands take turns, so that they share the machine's moods.
std::vector<double> race(const std::vector<Words>& commands, const std::string& directory);

}  // namespace profgrind::testing
