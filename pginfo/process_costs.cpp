#include "pginfo/process_costs.h"

namespace profgrind {

std::vector<ProcessCost> costliest_processes(const Profile& profile) {
  constexpr size_t most_listed = 10;
  Table<ProcessId, int64_t> sums(profile.processes.size());
  for (size_t row = 0; row < profile.rows.size(); ++row) {
    sums[profile.threads[profile.rows[row].thread].process] += profile.values_of(row)[profile.default_value];
  }
  std::vector<ProcessCost> costs;
  for (const ProcessId id : sums.ids()) {
    if (sums[id] > 0) costs.push_back({id, sums[id]});
  }
  std::ranges::stable_sort(costs, std::greater(), &ProcessCost::cost);
  costs.resize(std::min(costs.size(), most_listed));
  return costs;
}

}  // namespace profgrind
