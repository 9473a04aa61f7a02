#include "pgcollect/record_queue.h"

#include <algorithm>

#include "base/clock.h"

namespace profgrind {

std::chrono::milliseconds batch_interval(uint64_t start_time, bool is_hurried) {
  return std::chrono::milliseconds(
      std::clamp<uint64_t>((now() - start_time) / millisecond / 8, 2, is_hurried ? 40 : 200));
}

void RecordQueue::push(Delivery delivery) {
  std::unique_lock lock(mutex_);
  for (Record& record : delivery.records) {
    if (const auto* sample = std::get_if<SampleRecord>(&record.body)) {
      if (size_ >= capacity_) {
        ++dropped_;
        continue;
      }
      size_ += sizeof record + sample->stored_size();
    }
    waiting_.records.push_back(std::move(record));
  }
  waiting_.complete_before = delivery.complete_before;
  waiting_.totals = delivery.totals;
  waiting_.totals.lost_samples += dropped_;
  waiting_.is_last = delivery.is_last;

  const bool wake = is_urgent();
  lock.unlock();
  if (wake) urgent_.notify_one();
}

Delivery RecordQueue::pop(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  urgent_.wait_for(lock, patience, [&] { return is_urgent(); });
  size_ = 0;
  return {std::exchange(waiting_.records, {}), waiting_.complete_before, waiting_.totals, waiting_.is_last};
}

}  // namespace profgrind
