// Turns a recording into a profile. Samples are summed as they arrive, so memory use grows with the number of
// distinct stacks and not with the length of the recording.
#pragma once

#include <optional>
#include <vector>

#include "model/row_sums.h"
#include "model/sample_values.h"

namespace profgrind {

class SampleAggregator final : public SampleSink {
 public:
  // Only the time within `range` is summed. The recording's events must be known by the first sample.
  explicit SampleAggregator(Recording& recording, std::optional<TimeRange> range = std::nullopt,
                            size_t expected_rows = 0)
      : recording_(recording), range_(range), expected_rows_(expected_rows) {}

  // Makes the profile keep its timeline, if the samples have times. Call this before the first sample.
  void keep_timeline() { timeline_.emplace(); }

  // Throws Error if the weights overflow.
  void add(const Sample& sample) override;

  // These also count the samples outside the time range.
  bool is_empty() const { return !totals_; }
  uint64_t sample_count() const { return sample_count_; }

  // Moves the recording's tables into the profile.
  Profile finish();

 private:
  struct Totals {
    SampleValues values;
    RowSums sums;
  };

  Totals& totals();
  bool has_generated_code();
  void add_to_row(Sample sample);

  Recording& recording_;
  std::optional<TimeRange> range_;
  size_t expected_rows_;
  std::optional<Totals> totals_;
  std::optional<Timeline> timeline_;
  uint64_t sample_count_ = 0;
  int64_t total_weight_ = 0;
  uint32_t checked_modules_ = 0;
  bool has_generated_code_ = false;
  // A JIT compiler reuses addresses, so a name depends on the sample's time. Once generated code has
  // appeared, samples are held here until all names are known.
  std::vector<Sample> held_;
};

}  // namespace profgrind
