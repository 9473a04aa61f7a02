// When the samples of a profile's rows were taken. It is kept only for the outputs that show times.
#pragma once

#include <span>
#include <vector>

#include "model/recording.h"

namespace profgrind {

struct TimedSample {
  Sample sample;     // transforms leave its stack and thread as they were recorded, so use those of the row
  uint32_t row = 0;  // index into Profile::rows
};

struct Timeline {
  static constexpr uint32_t dropped_row = UINT32_MAX;

  // `new_rows` has the new index of each row, or `dropped_row`.
  void renumber(std::span<const uint32_t> new_rows) {
    for (TimedSample& timed : samples) timed.row = new_rows[timed.row];
    std::erase_if(samples, [](const TimedSample& timed) { return timed.row == dropped_row; });
  }

  TimeRange range;                   // the part of the recording that was read; it holds all samples
  std::vector<TimedSample> samples;  // in the order of the recording, which is only roughly that of time
};

}  // namespace profgrind
