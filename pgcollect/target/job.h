// pgcollect as its caller sees it. A collector that needs a session of its own is a second process; the first
// stays in the caller's job, relays signals to it, and ends with its status.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include "pgcollect/target/signals.h"

namespace profgrind {

class Job {
 public:
  // Returns only in the collector. Create it before any thread.
  explicit Job(Signals& signals);

  // The process that the caller started.
  uint32_t pid() const { return static_cast<uint32_t>(pid_); }
  // A collector that has left the job cannot ask the terminal.
  bool is_in_background() const;

  // Call it once the command has been forked, which stays in the job and keeps the terminal.
  void move_collector_out() const;

 private:
  pid_t pid_ = getpid();
};

}  // namespace profgrind
