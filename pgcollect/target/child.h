// A child process that is waited for.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "capture/records.h"
#include "pgcollect/target/signals.h"

namespace profgrind {

class Child {
 public:
  explicit Child(pid_t pid = 0) : pid_(pid) {}

  pid_t pid() const { return pid_; }
  bool has_ended();
  // Once it has ended: its CPU time, with that of the descendants that were waited for.
  CpuTimeRecord cpu_time() const { return cpu_time_; }
  // Gives its status as a shell would. Signals that arrive meanwhile go to `pass_on`.
  int wait(Signals& signals, const std::function<void(Signals::Received)>& pass_on);

 private:
  pid_t pid_;
  std::optional<int> status_;
  CpuTimeRecord cpu_time_;
};

}  // namespace profgrind
