#include "model/row_sums.h"

#include <algorithm>

#include "base/error.h"

namespace profgrind {

void RowSums::add(const Row& key, std::span<const int64_t> more) {
  const std::span<int64_t> sums = (*this)[key];
  for (size_t i = 0; i < width_; ++i) {
    if (__builtin_add_overflow(sums[i], more[i], &sums[i])) {
      throw Error("the values add up to more than 64 bits hold");
    }
  }
}

void RowSums::reserve(size_t row_count) {
  rows.reserve(row_count);
  values.reserve(row_count * width_);
  first_rows_.reserve(row_count);
}

uint32_t RowSums::later_index_for(const Row& key) {
  return find_or_make(later_rows_, key.key(), [&] { return append(key); });
}

uint32_t RowSums::append(const Row& key) {
  rows.push_back(key);
  for (size_t i = 0; i < width_; ++i) values.push_back(0);
  return static_cast<uint32_t>(rows.size() - 1);
}

void RowSums::sort_by_stack() {
  if (later_rows_.empty() && std::ranges::is_sorted(rows, {}, &Row::stack)) return;
  std::vector<std::pair<Row::Key, uint32_t>> later(later_rows_.begin(), later_rows_.end());
  std::ranges::sort(later);
  RowSums sorted(width_);
  sorted.reserve(rows.size());
  const auto copy_row = [&](uint32_t row) {
    sorted.rows.push_back(rows[row]);
    for (const int64_t value : values_of(row)) sorted.values.push_back(value);
  };
  auto next = later.begin();
  for (const StackId stack : first_rows_.ids()) {
    if (first_rows_[stack] != no_row) copy_row(first_rows_[stack]);
    for (; next != later.end() && rows[next->second].stack == stack; ++next) copy_row(next->second);
  }
  *this = std::move(sorted);
}

}  // namespace profgrind
