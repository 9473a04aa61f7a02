#include "pgcollect/target/child.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"

namespace profgrind {

bool Child::has_ended() {
  rusage usage{};
  if (int status = 0; !status_ && wait4(pid_, &status, WNOHANG, &usage) == pid_) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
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
