// Decides when sampling is on, from --delay, --duration and --paused. Times are nanoseconds since the
// recording began.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pgcollect/settings/options.h"

namespace profgrind {

class SamplingWindow {
 public:
  explicit SamplingWindow(const CollectOptions& options)
      : delay_(options.delay), duration_(options.duration.value_or(UINT64_MAX)), is_paused_(options.paused) {}

  void advance_to(uint64_t time) {
    if (is_open()) open_time_ += time - time_;
    time_ = time;
  }
  void toggle() { is_paused_ = !is_paused_; }

  bool is_open() const { return !is_paused_ && time_ >= delay_; }
  bool is_over() const { return open_time_ >= duration_; }
  uint64_t time() const { return time_; }
  uint64_t open_time() const { return open_time_; }
  uint64_t until_next_change() const {
    if (time_ < delay_) return delay_ - time_;
    return is_paused_ ? UINT64_MAX : duration_ - std::min(open_time_, duration_);
  }

 private:
  uint64_t delay_;
  uint64_t duration_;
  bool is_paused_;
  uint64_t time_ = 0;
  uint64_t open_time_ = 0;
};

}  // namespace profgrind
