// The values that a recording's samples add up to: one for each event, then `wall` if waits were recorded,
// and last the number of samples.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/recording.h"

namespace profgrind {

class SampleValues {
 public:
  explicit SampleValues(std::span<const Event> events) {
    const bool has_waits = std::ranges::any_of(events, &Event::is_wait);
    for (const Event& event : events) {
      if (has_waits && (event.is_wait() || event.value.role == ValueRole::cpu_time)) {
        wall_events_ |= uint64_t{1} << types_.size();
      }
      types_.push_back(event.value);
    }
    if (has_waits) types_.push_back(value_type_of(ValueRole::wall_time));
    types_.push_back(value_type_of(ValueRole::sample_count));
  }

  const std::vector<ValueType>& types() const { return types_; }

  // `sums` has one number for each type. Readers check that the sum of all weights does not overflow.
  void add(const Sample& sample, std::span<int64_t> sums) const {
    if (types_.size() > 1) sums[sample.event] += sample.weight;
    if ((wall_events_ >> sample.event & 1) != 0) sums[sums.size() - 2] += sample.weight;
    if (!sample.is_span()) ++sums.back();
  }

 private:
  std::vector<ValueType> types_;
  uint64_t wall_events_ = 0;  // a bit for each event whose weights are wall time
};

}  // namespace profgrind
