#include "model/overview.h"

#include <set>

namespace profgrind {

void OverviewCounter::add(StackId stack) {
  stacks_.resize(code_.stacks.size());
  locations_.resize(code_.locations.size());
  for (Use use = leaf; stack != no_id<StackId> && stacks_[stack] < use; stack = code_.stacks[stack].parent) {
    Use& location = locations_[code_.stacks[stack].location];
    location = std::max(location, stacks_[stack] = std::exchange(use, caller));
  }
}

Overview::CodeCounts OverviewCounter::count_code(Use least) const {
  Overview::CodeCounts counts;
  Table<ModuleId, uint8_t> is_counted(code_.modules.size());
  for (const LocationId location : locations_.ids()) {
    if (locations_[location] < least || code_.pseudo_frame_of(location) != PseudoFrame::none) continue;
    ++counts.entries;
    const ModuleId module = code_.module_of(location);
    if (code_.modules[module].kind != ModuleKind::pseudo && std::exchange(is_counted[module], 1) == 0) {
      ++counts.objects;
    }
  }
  return counts;
}

void OverviewCounter::fill_in(Overview& overview, const Table<ProcessId, Process>& processes,
                              const Table<ThreadId, Thread>& threads) const {
  std::set<uint32_t> pids;
  std::set<std::pair<uint32_t, uint32_t>> tids;
  for (const Thread& thread : threads) {
    const uint32_t pid = processes[thread.process].pid;
    const bool is_known = thread.tid != 0 || !thread.name.empty();
    if (is_known || pid != 0) pids.insert(pid);
    if (is_known) tids.emplace(pid, thread.tid);
  }
  overview.processes = pids.size();
  overview.threads = tids.size();
  overview.sampled = count_code(leaf);
  overview.with_callers = count_code(caller);
}

Overview overview_of(const Profile& profile) {
  Overview overview;
  overview.samples.add(profile);
  overview.totals.resize(profile.value_types.size());
  OverviewCounter counter(profile.code);
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    counter.add(profile.rows[i].stack);
    for (size_t value = 0; value < overview.totals.size(); ++value) {
      overview.totals[value] += profile.values_of(i)[value];
    }
  }
  counter.fill_in(overview, profile.processes, profile.threads);
  return overview;
}

}  // namespace profgrind
