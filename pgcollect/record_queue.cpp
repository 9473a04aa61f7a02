#include "pgcollect/record_queue.h"

namespace profgrind {

void RecordQueue::push(RecordBatch batch, bool is_urgent) {
  std::unique_lock lock(mutex_);
  for (Record& record : batch.records) {
    if (const auto* sample = std::get_if<SampleRecord>(&record.body)) {
      if (size_ < capacity_) {
        size_ += sizeof record + sample->stored_size();
      } else {
        record.body = LostRecord{1, sample->event == cpu_event_ ? sample->period : 0};
      }
    }
    waiting_.records.push_back(std::move(record));
  }
  waiting_.complete_before = batch.complete_before;
  const bool wakes = is_urgent_ |= is_urgent || size_ >= capacity_ / 64;
  lock.unlock();
  if (wakes) became_urgent_.notify_one();
}

RecordBatch RecordQueue::pop(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  became_urgent_.wait_for(lock, timeout, [&] { return is_urgent_; });
  size_ = 0;
  is_urgent_ = false;
  return {std::exchange(waiting_.records, {}), waiting_.complete_before};
}

}  // namespace profgrind
