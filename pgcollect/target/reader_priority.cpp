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

}  // namespace

bool may_run_in_real_time() {
  sched_param parameters{};
  sched_getparam(0, &parameters);
  const int policy = sched_getscheduler(0);
  return run_in_real_time() && sched_setscheduler(0, policy, &parameters) == 0;
}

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

bool has_cpu_controller(std::string_view subtree_control, std::string_view own_groups) {
  while (!subtree_control.empty()) {
    if (take_word(subtree_control) == "cpu") return true;
  }
  while (!own_groups.empty()) {
    std::string_view line = take_until(own_groups, '\n');
    take_until(line, ':');
    for (std::string_view names = take_until(line, ':'); !names.empty();) {
      if (take_until(names, ',') == "cpu" && line != "/") return true;
    }
  }
  return false;
}

bool has_autogroup_scheduling() {
  return try_read_file("/proc/sys/kernel/sched_autogroup_enabled") == "1\n" &&
         !has_cpu_controller(try_read_file("/sys/fs/cgroup/cgroup.subtree_control").value_or(""),
                             try_read_file("/proc/self/cgroup").value_or(""));
}

bool needs_own_session() {
  // A program that init started without setsid has no autogroup. Each of its threads then weighs as much as a
  // whole session, so a session of the collector's own would not help.
  return !may_run_in_real_time() && has_autogroup_scheduling() &&
         !try_read_file("/proc/self/autogroup").value_or("").empty();
}

}  // namespace profgrind
