// Sorts the records of all CPUs by time. A child's fork may be in one CPU's ring buffer, and its exec in
// another's.
#pragma once

#include <algorithm>
#include <vector>

#include "capture/records.h"

namespace profgrind {

class RecordOrder {
 public:
  void add(Record&& record) {
    size_ += size_of(record);
    pending_.push_back(std::move(record));
  }
  void add(std::vector<Record>&& records) {
    for (Record& record : records) add(std::move(record));
  }

  // Roughly, the memory that the pending records take.
  size_t size() const { return size_; }
  uint64_t median_time() const {
    std::vector<uint64_t> times(pending_.size());
    std::ranges::transform(pending_, times.begin(), &Record::time);
    const auto middle = times.begin() + static_cast<ptrdiff_t>(times.size() / 2);
    std::ranges::nth_element(times, middle);
    return times.empty() ? 0 : *middle;
  }

  // Passes the records up to `time` to `consume`, oldest first. All ring buffers must have been read up to
  // `time`.
  template <class Consume>
  void release_until(uint64_t time, Consume consume) {
    due_.clear();
    for (Record& record : pending_) {
      if (record.time > time) continue;
      due_.emplace_back(record.time, &record);
      size_ -= size_of(record);
    }
    if (!std::ranges::is_sorted(due_)) std::ranges::stable_sort(due_);
    std::vector<Record*> records(due_.size());
    std::ranges::transform(due_, records.begin(), &std::pair<uint64_t, Record*>::second);
    consume(std::span<Record* const>(records));
    std::erase_if(pending_, [&](const Record& record) { return record.time <= time; });
  }

 private:
  static size_t size_of(const Record& record) {
    const auto* sample = std::get_if<SampleRecord>(&record.body);
    return sizeof record + (sample != nullptr ? sample->stored_size() : 0);
  }

  std::vector<Record> pending_;
  std::vector<std::pair<uint64_t, Record*>> due_;
  size_t size_ = 0;
};

}  // namespace profgrind
