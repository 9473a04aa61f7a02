#include "pgconvert/transform/comparison.h"

#include <numeric>

#include "base/rounding.h"
#include "model/function_paths.h"

namespace profgrind {
namespace {

// The sum of the absolute values in one column, on one side.
int64_t total_of(const Profile& profile, size_t value, bool of_base) {
  int64_t total = 0;
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    if (profile.rows[i].is_base == of_base) total += std::abs(profile.values_of(i)[value]);
  }
  return total;
}

void normalize_value(Profile& profile, size_t value) {
  const int64_t from = total_of(profile, value, false);
  const int64_t to = total_of(profile, value, true);
  if (from == 0 || to == 0) return;
  const double ratio = static_cast<double>(to) / static_cast<double>(from);
  const auto scaled = [&](size_t i) { return static_cast<double>(profile.values_of(i)[value]) * ratio; };
  double rounded_total = 0;
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    if (!profile.rows[i].is_base) rounded_total += std::abs(std::round(scaled(i)));
  }
  // pprof rounds each sample separately, which can turn a thousand counts of 1 into 0.
  const bool must_carry = std::abs(rounded_total - static_cast<double>(to)) > static_cast<double>(to) / 1000;
  CarryingRounder rounder;
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    if (!profile.rows[i].is_base) {
      profile.values_of(i)[value] = must_carry ? rounder.round(scaled(i)) : std::llround(scaled(i));
    }
  }
}

}  // namespace

void average_runs(Profile& profile, size_t input_runs, size_t base_runs) {
  if (input_runs == 1 && base_runs == 1) return;
  // Rounding errors are carried from row to row. In this order, a function's self cost and the total are both
  // off by at most 1.
  Table<StackId, FunctionId> leaves;
  for (const StackNode& node : profile.code.stacks) {
    leaves.add(profile.frames[profile.frames_at(node.location).front()].function);
  }
  std::vector<size_t> order(profile.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t row) {
    return std::pair(leaves[profile.rows[row].stack], profile.rows[row].stack);
  });
  for (size_t value = 0; value < profile.value_types.size(); ++value) {
    CarryingRounder input;
    CarryingRounder base;
    for (const size_t row : order) {
      int64_t& cost = profile.values_of(row)[value];
      const auto sum = static_cast<long double>(cost);
      if (cost != 0) {
        cost = profile.rows[row].is_base ? base.round(sum / base_runs) : input.round(sum / input_runs);
      }
    }
  }
}

void compare_only(Profile& profile, const std::vector<size_t>& values) {
  profile.keep_rows([&](const Row& sample, std::span<int64_t> row) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (sample.is_base && std::ranges::count(values, i) == 0) row[i] = 0;
    }
    return true;
  });
}

void normalize(Profile& profile) {
  for (size_t value = 0; value < profile.value_types.size(); ++value) normalize_value(profile, value);
  profile.check_sums();
}

void drop_negative(Profile& profile, size_t value) {
  const FunctionPaths tree(profile);
  const Table<FunctionPathId, int64_t> changes = tree.sums(profile, value);
  profile.keep_rows(
      [&](const Row& sample, std::span<int64_t>) { return changes[tree.of_stack[sample.stack]] > 0; });
}

std::vector<int64_t> reference_totals(const Profile& profile) {
  std::vector<int64_t> totals;
  for (size_t value = 0; value < profile.value_types.size(); ++value) {
    const int64_t base = total_of(profile, value, true);
    totals.push_back(base != 0 ? base : total_of(profile, value, false));
  }
  return totals;
}

int64_t total_of_base(const Profile& profile, size_t value) {
  return total_of(profile, value, true);
}

}  // namespace profgrind
