// Decides which differences between two sets of runs are larger than noise. docs/comparing.md has the method.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace profgrind {

// The probability that a comparison of identical programs reports any change as significant.
inline constexpr double false_alarm_rate = 0.05;

// What the runs of one side measured for one quantity, such as a function's self cost.
struct SideSums {
  double sum = 0;
  double sum_of_squares = 0;
  double sampling_variance = 0;  // the sampling variance of `sum`

  void add_run(double cost, double variance) {
    sum += cost;
    sum_of_squares += cost * cost;
    sampling_variance += variance;
  }
};

struct Measurement {
  SideSums before;
  SideSums after;
};

struct SideDesign {
  size_t runs = 1;
  std::optional<double> sample_weight;  // the cost of a typical sample, if samples were counted
};

// For each measurement, the margin of error of the difference between the means of the sides. The margins
// hold for all measurements at once. Returns nothing if there are neither sample counts nor repeated runs.
std::optional<std::vector<double>> margins_of_error(std::span<const Measurement> measurements,
                                                    const SideDesign& before, const SideDesign& after);

}  // namespace profgrind
