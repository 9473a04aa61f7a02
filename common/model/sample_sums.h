// Adds a recording's samples to a profile. Until their times are needed, those that differ in nothing else
// share a row, so that memory follows the distinct stacks.
#pragma once

#include <algorithm>

#include "base/flat_map.h"
#include "model/profile.h"

namespace profgrind {

class SampleSums {
 public:
  SampleSums(Profile& profile, bool needs_times, size_t expected_stacks = 0)
      : profile_(profile), needs_times_(needs_times) {
    sums_.reserve(expected_stacks);
  }

  // Call it when generated code appears: its names depend on the time.
  void keep_times() { needs_times_ = true; }

  void add(const Sample& sample, int64_t period) {
    if (needs_times_) return profile_.add_recorded_sample(sample, period);
    if (index_of(sample.stack) >= sums_.size()) sums_.resize(profile_.stacks.size() + 1024);
    Sum& sum = sum_for(sample);
    int64_t total = 0;
    if (sum.count != 0 && sum.count != UINT16_MAX && !__builtin_add_overflow(sum.period, period, &total)) {
      sum.period = total;
      ++sum.count;
    } else {
      add_row(sample.stack, sum);
      sum = {period, sample.thread, 1, sample.end, sample.event};
    }
  }

  // Adds the rows that are still open.
  void finish() {
    std::vector<std::pair<Kind, Sum>> further(further_sums_.begin(), further_sums_.end());
    std::ranges::sort(further, {}, &std::pair<Kind, Sum>::first);
    auto next = further.begin();
    for (const StackId stack : sums_.ids()) {
      add_row(stack, sums_[stack]);
      for (; next != further.end() && std::get<StackId>(next->first) == stack; ++next) {
        add_row(stack, next->second);
      }
    }
    sums_ = {};
    further_sums_ = {};
  }

 private:
  using Kind = std::tuple<StackId, ThreadId, StackEnd, uint8_t>;

  // Of samples that are alike.
  struct Sum {
    int64_t period = 0;
    ThreadId thread{};
    uint16_t count = 0;
    StackEnd end{};
    uint8_t event = 0;
  };

  // Most stacks have samples of only one kind.
  Sum& sum_for(const Sample& sample) {
    Sum& first = sums_[sample.stack];
    const bool is_alike =
        first.thread == sample.thread && first.end == sample.end && first.event == sample.event;
    return is_alike || first.count == 0
               ? first
               : further_sums_[{sample.stack, sample.thread, sample.end, sample.event}];
  }

  void add_row(StackId stack, const Sum& sum) {
    if (sum.count != 0) {
      profile_.add_recorded_sample({0, stack, sum.thread, sum.end, sum.event}, sum.period, sum.count);
    }
  }

  Profile& profile_;
  bool needs_times_;
  Table<StackId, Sum> sums_;
  FlatMap<Kind, Sum> further_sums_;
};

}  // namespace profgrind
