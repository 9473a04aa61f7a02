#include "model/overview.h"

#include <set>

namespace profgrind {

void OverviewCounter::add_samples(const Profile& profile) {
  counts_.samples.add(profile);
  counts_.totals.resize(profile.value_types.size());
  stacks_.resize(profile.stacks.size());
  locations_.resize(profile.locations.size());
  for (size_t i = 0; i < profile.samples.size(); ++i) {
    for (size_t value = 0; value < counts_.totals.size(); ++value) {
      counts_.totals[value] += profile.values_of(i)[value];
    }
    Use use = leaf;
    for (StackId id = profile.samples[i].stack; id != no_id<StackId> && stacks_[id] < use;
         id = profile.stacks[id].parent) {
      Use& location = locations_[profile.stacks[id].location];
      location = std::max(location, stacks_[id] = std::exchange(use, caller));
    }
  }
}

Overview::Reach OverviewCounter::reach(const Profile& profile, Use least) const {
  Overview::Reach found;
  Table<ModuleId, uint8_t> is_hit(profile.modules.size());
  for (const LocationId location : locations_.ids()) {
    const ModuleId module = profile.module_of(location);
    const bool is_invented = profile.modules[module].kind == ModuleKind::invented;
    if (locations_[location] < least ||
        (is_invented && profile.locations[location].given == no_id<GivenLocationId>)) {
      continue;
    }
    ++found.entries;
    if (!is_invented && std::exchange(is_hit[module], 1) == 0) ++found.objects;
  }
  return found;
}

Overview OverviewCounter::result(const Profile& profile) const {
  std::set<uint32_t> pids;
  std::set<std::pair<uint32_t, uint32_t>> tids;
  for (const Thread& thread : profile.threads) {
    if (thread.pid == 0 && thread.tid == 0 && thread.name.empty()) continue;
    pids.insert(thread.pid);
    tids.emplace(thread.pid, thread.tid);
  }
  return {pids.size(),    tids.size(),    reach(profile, leaf), reach(profile, caller),
          counts_.totals, counts_.samples};
}

}  // namespace profgrind
