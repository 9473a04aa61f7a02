// Decides when to sample faster. Each new thread starts a fresh period, so on average half a period at the
// end of its life goes unsampled, and a thread that is shorter than one period is never seen. Where that adds
// up, as in a shell script, a faster clock is worth its cost.
#pragma once

#include <cstdint>

#include "base/clock.h"

namespace profgrind {

class ShortThreadDetector {
 public:
  // `period` is that of the ordinary clock.
  ShortThreadDetector(uint64_t period, uint64_t time) : period_(period), window_start_(time) {}

  void add_sample(uint64_t period) { sampled_time_ += period; }
  void add_exit() { ++exits_; }
  // Call this when the reader can hardly keep up, since losing samples is worse than missing short threads.
  void back_off(uint64_t time) { blocked_until_ = time + second / 2; }

  // Whether the ordinary clock would miss more than 2% of the CPU time.
  bool are_common(uint64_t time) {
    if (exits_ >= enough_exits || time - window_start_ >= longest_window) {
      are_common_ = exits_ >= enough_exits && exits_ * period_ / 2 > sampled_time_ / 50;
      exits_ = sampled_time_ = 0;
      window_start_ = time;
    }
    return are_common_ && time >= blocked_until_;
  }

 private:
  static constexpr uint64_t enough_exits = 8;
  static constexpr uint64_t longest_window = 150 * millisecond;

  uint64_t period_;
  uint64_t window_start_;
  uint64_t blocked_until_ = 0;
  uint64_t sampled_time_ = 0;
  uint64_t exits_ = 0;
  bool are_common_ = false;
};

}  // namespace profgrind
