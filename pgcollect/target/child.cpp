#include "pgcollect/target/child.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"

namespace profgrind {

int shell_status(const siginfo_t& end) {
  return end.si_status + (end.si_code == CLD_EXITED ? 0 : 128);
}

bool Child::has_ended() {
  const std::lock_guard lock(mutex_);
  if (status_) return true;
  // If the collector traces the child, any wait also reports its stops, which must be left for the tracer.
  siginfo_t end{};
  waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOHANG | WNOWAIT);
  rusage usage{};
  if (end.si_pid == pid_ && end.si_code != CLD_TRAPPED && wait4(pid_, nullptr, WNOHANG, &usage) == pid_) {
    status_ = shell_status(end);
    const auto in_nanoseconds = [](timeval time) { return nanoseconds({time.tv_sec, time.tv_usec * 1000}); };
    cpu_time_ = {in_nanoseconds(usage.ru_utime) + in_nanoseconds(usage.ru_stime),
                 in_nanoseconds(usage.ru_stime)};
  }
  return status_.has_value();
}

int Child::wait(Signals& signals, const std::function<void(Signals::Received)>& pass_on) {
  for (pollfd pending{signals.descriptor(), POLLIN, 0}; !has_ended();) {
    poll(&pending, 1, -1);
    while (const std::optional<Signals::Received> signal = signals.take()) pass_on(*signal);
  }
  return status_.value_or(0);
}

}  // namespace profgrind
