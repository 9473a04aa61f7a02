#include "pgconvert/analysis/significance.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace profgrind {
namespace {

// By default, Boost prepares tables for `long double` at the start of every process.
using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

// The two-sided critical value, with the Bonferroni correction for `tests` tests.
template <class Distribution>
double critical_value(const Distribution& distribution, size_t tests) {
  return quantile(complement(distribution, false_alarm_rate / 2 / static_cast<double>(tests)));
}

double normal_critical_value(size_t tests) {
  return critical_value(boost::math::normal_distribution<double, Policy>(), tests);
}

struct Side {
  Side(const SideSums& sums, const SideDesign& design)
      : runs(static_cast<double>(design.runs)),
        mean(std::abs(sums.sum) / runs),
        squared_deviations(std::max(sums.sum_of_squares - runs * mean * mean, 0.0)),
        sample_weight(sums.sum == 0 ? design.sample_weight.value_or(0)
                                    : sums.sampling_variance / std::abs(sums.sum)) {}

  // The sampling variance of this side's mean, if the true cost is `cost`.
  double variance_at(double cost) const { return cost * sample_weight / runs; }

  double runs;
  double mean;
  double squared_deviations;
  double sample_weight;
};

// Sample counts are assumed to be Poisson-distributed. A side with few runs may have no samples of a rare
// function, or too many. Taking the larger of the pooled and the unpooled estimate guards against both.
double sampling_error(const Side& before, const Side& after) {
  const double pooled = (before.mean * before.runs + after.mean * after.runs) / (before.runs + after.runs);
  return std::sqrt(std::max(before.variance_at(pooled) + after.variance_at(pooled),
                            before.variance_at(before.mean) + after.variance_at(after.mean)));
}

double spread_error(const Side& before, const Side& after) {
  const double variance =
      (before.squared_deviations + after.squared_deviations) / (before.runs + after.runs - 2);
  return std::sqrt(variance / before.runs + variance / after.runs);
}

// Tarone's refinement: a function with too few samples ever to be significant does not count as a test.
// `best_scores` has the z-score that each would reach if all of its samples were on one side.
size_t count_tests(std::vector<double> best_scores) {
  std::ranges::sort(best_scores, std::greater());
  size_t tests = 1;
  while (tests < best_scores.size() && best_scores[tests] >= normal_critical_value(tests)) ++tests;
  return tests;
}

}  // namespace

std::optional<std::vector<double>> margins_of_error(std::span<const Measurement> measurements,
                                                    const SideDesign& before, const SideDesign& after) {
  const bool has_counts = before.sample_weight && after.sample_weight;
  const auto degrees_of_freedom = static_cast<double>(before.runs + after.runs - 2);
  if (!has_counts && degrees_of_freedom == 0) return std::nullopt;

  std::vector<double> margins;
  std::vector<double> best_scores;
  for (const Measurement& measurement : measurements) {
    const Side old_side(measurement.before, before);
    const Side new_side(measurement.after, after);
    const double error = margins.emplace_back(has_counts ? sampling_error(old_side, new_side) : 0);
    const double best_change = (old_side.mean * old_side.runs + new_side.mean * new_side.runs) /
                               std::min(old_side.runs, new_side.runs);
    if (best_change != 0) best_scores.push_back(error == 0 ? HUGE_VAL : best_change / error);
  }
  const size_t tests = count_tests(std::move(best_scores));
  const double z = normal_critical_value(tests);
  for (double& margin : margins) margin *= z;
  if (degrees_of_freedom == 0) return margins;

  const double t =
      critical_value(boost::math::students_t_distribution<double, Policy>(degrees_of_freedom), tests);
  for (size_t i = 0; i < margins.size(); ++i) {
    const double error = spread_error({measurements[i].before, before}, {measurements[i].after, after});
    margins[i] = std::max(margins[i], t * error);
  }
  return margins;
}

}  // namespace profgrind
