// A table of costs. Each row has one number for each of a profile's value types, followed by a sample count.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/table.h"

namespace profgrind {

using Costs = std::span<const int64_t>;

// Each row of the profile adds its number of samples to this count, but at least 1.
inline int64_t sample_count(Costs costs) {
  return costs.back();
}

template <class Id>
class CostTable {
 public:
  CostTable(size_t width, size_t rows) : width_(width), values_(width * rows) {}

  size_t width() const { return width_; }
  Costs operator[](Id id) const { return {values_.data() + index_of(id) * width_, width_}; }

  void resize(size_t rows) { values_.resize(rows * width_); }
  void add(Id id, Costs costs) {
    int64_t* row = &values_[index_of(id) * width_];
    for (const int64_t cost : costs) *row++ += cost;
  }
  void add_difference(Id id, Costs more, Costs less) {
    int64_t* row = &values_[index_of(id) * width_];
    for (size_t i = 0; i < more.size(); ++i) row[i] += more[i] - less[i];
  }
  void add(Id id, std::span<const int64_t> values, int64_t count) {
    int64_t* row = &values_[index_of(id) * width_];
    for (const int64_t value : values) *row++ += value;
    *row += count;
  }

 private:
  size_t width_;
  std::vector<int64_t> values_;
};

}  // namespace profgrind
