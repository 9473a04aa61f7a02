#include "pgcollect/target/reader_priority.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

namespace profgrind {
namespace {

bool run_in_real_time() {
  const sched_param lowest{1};
  return sched_setscheduler(0, SCHED_FIFO, &lowest) == 0;
}

bool may_run_in_real_time() {
  sched_param parameters{};
  sched_getparam(0, &parameters);
  const int policy = sched_getscheduler(0);
  return run_in_real_time() && sched_setscheduler(0, policy, &parameters) == 0;
}

}  // namespace

void prefer_prompt_wakeups() {
  if (run_in_real_time()) return;
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), -10);
  // Since Linux 6.12, anyone may ask for a short time slice, and with it be run sooner.
  struct {
    uint32_t size = 48, policy = SCHED_OTHER;
    uint64_t flags = 0;
    int32_t nice = getpriority(PRIO_PROCESS, static_cast<id_t>(gettid()));
    uint32_t priority = 0;
    uint64_t slice = millisecond / 5, deadline = 0, period = 0;
  } attributes;
  if (sched_getscheduler(0) == SCHED_OTHER) syscall(SYS_sched_setattr, 0, &attributes, 0);
}

bool schedules_by_sessions() {
  // Where control groups share the CPUs out, sessions do not count.
  const std::string controllers = try_read_file("/sys/fs/cgroup/cgroup.subtree_control").value_or("");
  for (std::string_view rest = controllers; !rest.empty();) {
    if (take_word(rest) == "cpu") return false;
  }
  const std::string groups = try_read_file("/proc/self/cgroup").value_or("");
  for (std::string_view rest = groups; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    take_until(line, ':');
    for (std::string_view names = take_until(line, ':'); !names.empty();) {
      if (take_until(names, ',') == "cpu" && line != "/") return false;
    }
  }
  return try_read_file("/proc/sys/kernel/sched_autogroup_enabled") == "1\n";
}

bool needs_own_session() {
  // What init starts without setsid is in no session, and each of its threads weighs as much as a whole one.
  return !may_run_in_real_time() && schedules_by_sessions() &&
         !try_read_file("/proc/self/autogroup").value_or("").empty();
}

}  // namespace profgrind
