// Finds out where threads wait, without waking them. /proc tells where a thread is blocked, and the
// scheduler's statistics tell how long it has been off the CPU since the last poll.
#pragma once

#include <map>
#include <optional>

#include "pgcollect/ptrace_source/traced_processes.h"

namespace profgrind {

class WaitPoller {
 public:
  // `event` is the index of the recording's wait event.
  WaitPoller(TracedProcesses& traced, uint8_t event) : traced_(traced), event_(event) {}

  // Polls every thread, if the next poll is due or `is_forced` is set.
  void poll(bool is_forced);
  uint64_t last_poll() const { return last_poll_; }
  uint64_t next_poll() const { return next_poll_; }

 private:
  struct SchedulerTimes {
    uint64_t running = 0;
    uint64_t runnable = 0;
    uint64_t slices = 0;

    bool operator==(const SchedulerTimes&) const = default;
  };
  struct Watched {
    uint64_t since = 0;  // when it was first seen
    SchedulerTimes at_first;
    SchedulerTimes last;
    uint64_t reported_blocked = 0;
    uint64_t reported_runnable = 0;
    std::optional<uint64_t> counted_waits =
        std::nullopt;  // the kernel's counts, when they were last reported
    std::optional<uint64_t> counted_preemptions = std::nullopt;
    bool is_waiting = false;  // the thread was in a wait at the previous poll
  };

  static std::optional<SchedulerTimes> read_times(uint32_t tid);
  void look_at(uint32_t pid, uint32_t tid, Watched& thread, uint64_t time);

  TracedProcesses& traced_;
  uint8_t event_;
  std::map<uint32_t, Watched> threads_;
  uint64_t last_poll_ = 0;
  uint64_t next_poll_ = 0;
};

}  // namespace profgrind
