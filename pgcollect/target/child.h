// A child process that is waited for.
#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>
#include <optional>

#include "capture/records.h"
#include "pgcollect/target/signals.h"

namespace profgrind {

// 128 plus the number of a fatal signal, as a shell reports it.
int shell_status(const siginfo_t& end);

class Child {
 public:
  explicit Child(pid_t pid) : pid_(pid) {}

  pid_t pid() const { return pid_; }
  // Returns whether the child has ended, and reaps it if so. Thread-safe.
  bool has_ended();
  int status() const { return status_.value_or(0); }
  // The child's CPU time, including the descendants that were waited for. Valid once the child has ended.
  CpuTimeRecord cpu_time() const { return cpu_time_; }
  // Waits for the child, and returns its status as a shell would. Signals that arrive meanwhile go to
  // `pass_on`.
  int wait(Signals& signals, const std::function<void(Signals::Received)>& pass_on);

 private:
  pid_t pid_;
  std::mutex mutex_;
  std::optional<int> status_;
  CpuTimeRecord cpu_time_;
};

}  // namespace profgrind
