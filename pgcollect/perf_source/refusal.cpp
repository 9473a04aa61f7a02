#include "pgcollect/perf_source/refusal.h"

#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/procfs/live_process.h"

namespace profgrind {

Refusal Refusal::on_this_machine(int error_number) {
  const std::string level = try_read_file("/proc/sys/kernel/perf_event_paranoid").value_or("");
  return {.error_number = error_number,
          .paranoid_level = static_cast<int>(parse_number(trim(level)).value_or(0)),
          .has_seccomp_filter = ProcessStatus(static_cast<uint32_t>(getpid()))["Seccomp"] == "2"};
}

void Refusal::raise() const {
  const bool is_denied =
      error_number == EACCES || error_number == EPERM || error_number == ENOSYS || error_number == ENODEV;
  if (is_denied && !attached_pid) throw PerfEventsDenied("{}", explain());
  throw Error("{}", explain());
}

std::string Refusal::explain() const {
  const std::string lower_level = fmt::format(
      "kernel.perf_event_paranoid is {}; run 'sudo sysctl kernel.perf_event_paranoid=2'", paranoid_level);
  const bool is_denied = error_number == EACCES || error_number == EPERM;
  if (is_denied && attached_pid) {
    return fmt::format(
        "process {} is not yours to profile: it is another user's, or has privileges; use sudo",
        *attached_pid);
  }
  if (is_denied && !group_option.empty() && paranoid_level > 0) {
    return fmt::format(
        "{} samples whole CPUs, which is denied: kernel.perf_event_paranoid is {}; use sudo, or run 'sudo "
        "sysctl "
        "kernel.perf_event_paranoid=0'",
        group_option, paranoid_level);
  }
  if (group_option == "--cgroup" && counter.empty() &&
      (error_number == ENOENT || error_number == EBADF || error_number == EINVAL)) {
    return "the kernel cannot sample this control group: it lacks CONFIG_CGROUP_PERF, or its perf_event "
           "controller is "
           "mounted under cgroup v1; use -p";
  }
  if (is_denied && !kernel_option.empty() && paranoid_level > 1) {
    return fmt::format(
        "{} samples kernel mode, which is denied: kernel.perf_event_paranoid is {}; run 'sudo sysctl "
        "kernel.perf_event_paranoid=1', or use sudo",
        kernel_option, paranoid_level);
  }
  if (!is_denied && !counter.empty() && error_number != EMFILE) {
    return fmt::format(
        "this machine has no hardware counter that can sample {} (virtual machines often have none); use -s "
        "for cpu-clock",
        counter);
  }
  if (has_seccomp_filter && (error_number == EPERM || error_number == ENOSYS)) {
    return "perf events are denied by a seccomp filter; start the container with 'docker run --cap-add "
           "PERFMON'" +
           (paranoid_level > 2 ? ". On the host, " + lower_level : "");
  }
  switch (error_number) {
    case EACCES:
    case EPERM:
      if (paranoid_level > 2) return "perf events are denied: " + lower_level;
      return "perf events are denied by a security policy (SELinux, AppArmor or lockdown); try sudo";
    case ENOSYS:
      return "perf events are denied: this kernel was built without CONFIG_PERF_EVENTS";
    case ENODEV:
      return "perf events are denied: no CPU offers them, as in gVisor and other sandboxes";
    case EMFILE:
      return "out of file descriptors: each thread takes two or more for each CPU; raise 'ulimit -Hn'";
    default:
      return "cannot open a perf event: " + system_message(error_number);
  }
}

}  // namespace profgrind
