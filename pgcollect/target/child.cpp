#include "pgcollect/target/child.h"

#include <poll.h>
#include <sys/wait.h>

namespace profgrind {

bool Child::has_ended() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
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
