#include "pgcollect/record_queue.h"

namespace profgrind {

void RecordQueue::push(RecordBatch batch, bool is_urgent) {
  std::unique_lock lock(mutex_);
  for (Record& record : batch.records) {
    const auto* sample = std::get_if<SampleRecord>(&record.body);
    if (size_ < capacity_ || (sample == nullptr && !std::holds_alternative<SwitchRecord>(record.body))) {
      size_ += sizeof record + (sample != nullptr ? sample->stored_size() : 0);
      waiting_.records.push_back(std::move(record));
    } else {
      drop(record);
    }
  }
  waiting_.complete_before = batch.complete_before;
  const bool wakes = is_urgent_ |= is_urgent || size_ >= capacity_ / 64;
  lock.unlock();
  if (wakes) became_urgent_.notify_one();
}

void RecordQueue::drop(const Record& record) {
  const auto* sample = std::get_if<SampleRecord>(&record.body);
  const bool is_sample = sample != nullptr;
  auto* lost = waiting_.records.empty() ? nullptr : std::get_if<LostRecord>(&waiting_.records.back().body);
  if (lost == nullptr || lost->are_samples != is_sample) {
    waiting_.records.push_back({record.time, 0, 0, LostRecord{0, 0, is_sample}});
    lost = &std::get<LostRecord>(waiting_.records.back().body);
  }
  ++lost->count;
  if (is_sample && sample->event == cpu_event_) lost->cpu_time += sample->period;
}

RecordBatch RecordQueue::pop(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  became_urgent_.wait_for(lock, timeout, [&] { return is_urgent_; });
  size_ = 0;
  is_urgent_ = false;
  return {std::exchange(waiting_.records, {}), waiting_.complete_before};
}

}  // namespace profgrind
