// Carries records from the thread that collects them to the one that unwinds. It is bounded in bytes: when
// the unwinder falls behind, samples and context switches are replaced by records of their loss. All other
// records are kept.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "capture/sample_source.h"

namespace profgrind {

class RecordQueue {
 public:
  // `cpu_event` is the event whose periods are CPU time, if there is one.
  RecordQueue(size_t capacity, std::optional<uint8_t> cpu_event)
      : capacity_(capacity), cpu_event_(cpu_event) {}

  // An urgent batch wakes the consumer at once. The last batch has `complete_before` set to UINT64_MAX.
  void push(RecordBatch batch, bool is_urgent);
  // Returns everything that was pushed since the last call, as one batch. Waits for `timeout` unless much is
  // queued, since waking a thread costs more than unwinding a sample.
  RecordBatch pop(std::chrono::milliseconds timeout);

 private:
  void drop(const Record& record);

  size_t capacity_;
  std::optional<uint8_t> cpu_event_;
  std::mutex mutex_;
  std::condition_variable became_urgent_;
  RecordBatch waiting_;
  size_t size_ = 0;
  bool is_urgent_ = false;
};

}  // namespace profgrind
