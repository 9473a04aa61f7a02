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
  double heap_mebibytes = 0;

  double cpu_milliseconds() const { return own_cpu_milliseconds + children_cpu_milliseconds; }
};

// Discards the command's output. Throws Error unless it succeeds.
// The heap is the peak of anonymous memory, looked at every millisecond if asked for.
Usage measure(Words command, const std::string& directory, bool watches_heap = false);

double median(std::vector<double> numbers);

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The median elapsed time of each command's runs. The commands take turns, so that other load affects them
// alike.
std::vector<double> race(const std::vector<Words>& commands, const std::string& directory);

}  // namespace profgrind::testing
