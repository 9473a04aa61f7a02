#include "pgcollect/target/job.h"

#include <sys/prctl.h>

#include "capture/procfs/live_process.h"
#include "pgcollect/target/child.h"
#include "pgcollect/target/reader_priority.h"

namespace profgrind {

Job::Job(Signals& signals, int failure_status) {
  const pid_t collector = needs_own_session() ? fork() : -1;
  if (collector > 0) {
    _exit(
        Child(collector).wait(signals, [&](Signals::Received signal) { Signals::relay(signal, collector); }));
  }
  if (collector == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != pid_)) {
    _exit(failure_status);
  }
}

bool Job::is_in_background() const {
  return process_state(pid()).value_or(ProcessState()).is_in_background;
}

void Job::move_collector_out() const {
  if (getpid() != pid_) setsid();
}

}  // namespace profgrind
