// When to sample, by --delay, --duration and --paused. Times are nanoseconds since the recording began.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pgcollect/options.h"

namespace profgrind {

class Schedule {
 public:
  explicit Schedule(const CollectOptions& options)
      : delay_(options.delay), duration_(options.duration.value_or(UINT64_MAX)), is_paused_(options.paused) {}

  void advance_to(uint64_t time) {
    if (is_sampling()) sampled_ += time - time_;
    time_ = time;
  }
  void toggle() { is_paused_ = !is_paused_; }

  bool is_sampling() const { return !is_paused_ && time_ >= delay_; }
  bool is_over() const { return sampled_ >= duration_; }
  uint64_t time() const { return time_; }
  uint64_t sampled() const { return sampled_; }
  uint64_t until_next_change() const {
    if (time_ < delay_) return delay_ - time_;
    return is_paused_ ? UINT64_MAX : duration_ - std::min(sampled_, duration_);
  }

 private:
  uint64_t delay_;
  uint64_t duration_;
  bool is_paused_;
  uint64_t time_ = 0;
  uint64_t sampled_ = 0;
};

}  // namespace profgrind
