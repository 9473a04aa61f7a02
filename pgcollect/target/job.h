// The shell job that pgcollect runs as. Under autogroup scheduling the collector needs its own session, which
// a job's leader cannot start. So it forks: the first process stays in the job, relays signals to the second,
// and exits with its status.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include "pgcollect/target/signals.h"

namespace profgrind {

class Job {
 public:
  // Forks if needed, and returns only in the collector process. Create the Job before starting any thread.
  Job(Signals& signals, int failure_status);

  // The process that the caller started.
  uint32_t pid() const { return static_cast<uint32_t>(pid_); }
  // This asks /proc, since a collector in its own session has no terminal to ask.
  bool is_in_background() const;

  // Moves the collector to its own session. Call this after forking the command, which stays in the job and
  // keeps the terminal.
  void move_collector_out() const;

 private:
  pid_t pid_ = getpid();
};

}  // namespace profgrind
