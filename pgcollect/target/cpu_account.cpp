#include "pgcollect/target/cpu_account.h"

#include <algorithm>

#include "base/clock.h"
#include "capture/procfs/live_process.h"

namespace profgrind {

CpuTimeRecord CpuAccount::read_total() {
  if (group_ != nullptr) return group_total_ = group_->cpu_time().value_or(group_total_);
  CpuTimeRecord sum = reaped_;
  std::erase_if(processes_, [&](const auto& entry) {
    const auto [pid, counts_children] = entry;
    const std::optional<ProcessState> state = process_state(pid);
    clockid_t clock{};
    if (!state || clock_getcpuclockid(static_cast<pid_t>(pid), &clock) != 0) return true;
    // The clock is exact, whereas /proc counts in steps of 10 ms.
    sum.total += now(clock) + (counts_children ? state->children_user_time + state->children_system_time : 0);
    sum.system += state->system_time + (counts_children ? state->children_system_time : 0);
    return false;
  });
  return sum;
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
