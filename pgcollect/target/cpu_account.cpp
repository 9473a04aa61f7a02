#include "pgcollect/target/cpu_account.h"

#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "capture/procfs/live_process.h"

namespace profgrind {
namespace {

void add_to(CpuTimeRecord& sum, CpuTimeRecord part) {
  sum.total += part.total;
  sum.system += part.system;
}

}  // namespace

CpuTimeRecord CpuAccount::read_total() {
  if (group_ != nullptr) return group_total_ = group_->cpu_time().value_or(group_total_);
  for (auto& [pid, member] : processes_) {
    const std::optional<ProcessState> state = process_state(pid);
    clockid_t clock{};
    // The clock is exact, whereas /proc counts in steps of 10 ms.
    const uint64_t own = state && clock_getcpuclockid(static_cast<pid_t>(pid), &clock) == 0 ? now(clock) : 0;
    member.is_gone = !state || (own == 0 && member.used.total != 0);
    if (member.is_gone) continue;
    const uint64_t children =
        member.counts_children ? state->children_user_time + state->children_system_time : 0;
    member.used = {own + children,
                   state->system_time + (member.counts_children ? state->children_system_time : 0)};
    member.parent = state->parent;
  }
  CpuTimeRecord sum = reaped_;
  for (const auto& [pid, member] : processes_) {
    if (!member.is_gone) add_to(sum, member.used);
    if (member.is_gone && !is_counted_elsewhere(member)) add_to(departed_, member.used);
  }
  std::erase_if(processes_, [](const auto& entry) { return entry.second.is_gone; });
  add_to(sum, departed_);
  return sum;
}

// Whether its time has moved to a live ancestor that is measured, or with the command to the collector.
bool CpuAccount::is_counted_elsewhere(const Member& gone) const {
  const Member* child = &gone;
  for (size_t steps = 0; steps < processes_.size(); ++steps) {
    if (child->parent == static_cast<uint32_t>(getpid())) return true;
    const auto parent = processes_.find(child->parent);
    if (parent == processes_.end() || !parent->second.counts_children) break;
    if (!parent->second.is_gone) return true;
    child = &parent->second;
  }
  return false;
}

void CpuAccount::set_sampling(bool is_on) {
  if (is_on == is_sampling_) return;
  earlier_ = measure();
  is_sampling_ = is_on;
  if (is_on) at_start_ = read_total();
}

CpuTimeRecord CpuAccount::measure() {
  const CpuTimeRecord total = read_total();
  if (!is_sampling_) return earlier_;
  return {earlier_.total + total.total - std::min(total.total, at_start_.total),
          earlier_.system + total.system - std::min(total.system, at_start_.system)};
}

}  // namespace profgrind
