// Sums values by key. Every stage that combines samples or rows does it through this class.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "base/flat_map.h"
#include "model/profile.h"

namespace profgrind {

class RowSums {
 public:
  // Each row has `width` values.
  explicit RowSums(size_t width) : width_(width) {}

  // Adds the row if it is new. Most stacks have one row, which is found without hashing.
  uint32_t index_for(const Row& key) {
    if (index_of(key.stack) >= first_rows_.size()) first_rows_.resize(index_of(key.stack) + 1024, no_row);
    uint32_t& first = first_rows_[key.stack];
    if (first == no_row) return first = append(key);
    return rows[first] == key ? first : later_index_for(key);
  }
  // The values of the row with this key, which start at 0. They stay valid until the next call.
  std::span<int64_t> operator[](const Row& key) { return values_of(index_for(key)); }
  // Throws Error if a sum overflows.
  void add(const Row& key, std::span<const int64_t> more);

  std::span<int64_t> values_of(size_t row) { return {values.data() + row * width_, width_}; }
  void reserve(size_t row_count);
  // Orders the rows by stack, which later passes read faster. Nothing can be added afterwards.
  void sort_by_stack();

  std::vector<Row> rows;  // in the order in which their keys first appeared
  std::vector<int64_t> values;

 private:
  static constexpr uint32_t no_row = UINT32_MAX;

  uint32_t later_index_for(const Row& key);
  uint32_t append(const Row& key);

  size_t width_;
  Table<StackId, uint32_t> first_rows_;
  FlatMap<Row::Key, uint32_t> later_rows_;
};

// Sums a profile's rows by the key that `key_of` makes of each.
template <class KeyOf>
RowSums aggregate(const Profile& profile, KeyOf key_of) {
  RowSums sums(profile.value_types.size());
  for (size_t i = 0; i < profile.rows.size(); ++i) sums.add(key_of(profile.rows[i]), profile.values_of(i));
  return sums;
}

}  // namespace profgrind
