#include "pgconvert/transform/sign_split.h"

#include <numeric>

#include "base/rounding.h"
#include "model/function_paths.h"
#include "pgconvert/transform/values.h"

namespace profgrind {
namespace {

bool has_negatives(const Profile& profile, size_t value) {
  for (size_t i = value; i < profile.values.size(); i += profile.value_types.size()) {
    if (profile.values[i] < 0) return true;
  }
  return false;
}

// A function's increase is spread over its stacks that have grown, in proportion to their growth.
std::vector<int64_t> increases(const Profile& profile, size_t value) {
  const FunctionPaths tree(profile);
  const Table<FunctionPathId, int64_t> changes = tree.sums(profile, value);
  Table<FunctionPathId, int64_t> after(tree.paths.size());
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    after[tree.of_stack[profile.rows[i].stack]] += std::max<int64_t>(profile.values_of(i)[value], 0);
  }

  struct Growth {
    int64_t net = 0;
    int64_t gross = 0;
    CarryingRounder rounder;
  };
  Table<FunctionId, Growth> growths(profile.functions.size());
  for (const FunctionPathId path : tree.paths.ids()) {
    if (changes[path] == 0) continue;
    growths[tree.paths[path].function].net += changes[path];
    growths[tree.paths[path].function].gross += std::max<int64_t>(changes[path], 0);
  }
  std::vector<int64_t> result(profile.rows.size());
  for (size_t i = 0; i < result.size(); ++i) {
    const FunctionPathId path = tree.of_stack[profile.rows[i].stack];
    Growth& growth = growths[tree.paths[path].function];
    const int64_t cost = profile.values_of(i)[value];
    if (cost <= 0 || changes[path] <= 0 || growth.net <= 0) continue;
    result[i] = growth.rounder.round(static_cast<long double>(cost) / after[path] * changes[path] /
                                     growth.gross * growth.net);
  }
  return result;
}

}  // namespace

void split_by_sign(Profile& profile) {
  const size_t value = profile.default_value;

  std::vector<size_t> order;
  std::vector<ValuePart> parts;
  const auto add = [&](size_t index, ValuePart part) {
    order.push_back(index);
    parts.push_back(part);
  };
  std::vector<size_t> indexes(profile.value_types.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  std::stable_partition(indexes.begin(), indexes.end(), [&](size_t index) { return index == value; });
  for (const size_t index : indexes) {
    const bool is_signed = has_negatives(profile, index);
    if (is_signed && index == value) add(index, ValuePart::increase);
    add(index, is_signed ? ValuePart::after : ValuePart::whole);
    if (is_signed) add(index, ValuePart::before);
  }
  if (order.size() == indexes.size()) return;

  const std::vector<int64_t> grown = increases(profile, value);
  rearrange_values(profile, order);
  for (size_t column = 0; column < parts.size(); ++column) {
    const ValuePart part = parts[column];
    if (part == ValuePart::whole) continue;
    profile.value_types[column].part = part;
    for (size_t i = 0; i < profile.rows.size(); ++i) {
      int64_t& cost = profile.values_of(i)[column];
      cost = part == ValuePart::increase ? grown[i]
                                         : std::max<int64_t>(part == ValuePart::after ? cost : -cost, 0);
    }
  }
}

}  // namespace profgrind
