// Keeps the cost of --off-cpu low. A stack costs a hundred times as much as the records that time a wait, so
// when waits are frequent, the kernel takes the stack of only every Nth. The stacks of long waits are then
// read from /proc while they last, so that no long wait is missed.
#pragma once

#include <array>
#include <vector>

#include "base/clock.h"
#include "base/flat_map.h"
#include "capture/records.h"

namespace profgrind {

// The choices for N. They are primes, to avoid lockstep with a program's cycle of waits.
inline constexpr std::array<uint64_t, 3> wait_periods{1, 11, 101};

class WaitSampling {
 public:
  // `event` is the index of the recording's wait event.
  WaitSampling(uint8_t event, size_t stack_window) : event_(event), stack_window_(stack_window) {}

  void add_switch(const Record& record, const SwitchRecord& change);
  // The N to use from now on.
  uint64_t choose_period(uint64_t time);
  // Call this when a ring of samples may have overflowed, before adding the switches of that time.
  void expect_lost_stacks(uint64_t time);
  // How soon `read_stacks` must be called again.
  uint64_t poll_interval() const;
  void read_stacks(uint64_t time, std::vector<Record>& records);

 private:
  struct LastSwitch {
    uint64_t time = 0;
    uint32_t pid = 0;
    bool needs_stack = false;
  };

  void forget_threads_before(uint64_t time);

  uint8_t event_;
  size_t stack_window_;
  SampleStore store_;
  FlatMap<uint32_t, LastSwitch> threads_;
  uint64_t period_ = 1;
  uint64_t sparse_until_ = 0;  // waits that begin before this time may have no sample
  uint64_t window_start_ = now();
  uint64_t waits_in_window_ = 0;
  uint64_t next_poll_ = 0;
  uint64_t least_age_ = millisecond;  // a wait must be this old before its stack is read
};

}  // namespace profgrind
