// Carries records from the thread that reads the rings to the one that unwinds. It is bounded in bytes:
// when the unwinder falls behind, samples are dropped and counted, and all other records are kept.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "capture/records.h"
#include "model/profile.h"

namespace profgrind {

struct Delivery {
  std::vector<Record> records;
  uint64_t complete_before = 0;  // no older record will follow
  Totals totals;                 // the reader's share of them, so far
  bool is_last = false;
};

// How long records may wait to be handled together. It starts short: some things can be done only while a
// process lives, and a young one may not live long. Long batches find their tables in the cache.
std::chrono::milliseconds batch_interval(uint64_t start_time, bool is_hurried);

class RecordQueue {
 public:
  explicit RecordQueue(size_t capacity) : capacity_(capacity) {}

  void push(Delivery delivery);
  // All that was pushed since the last call, as one delivery. Waits for `patience` unless there is much to
  // do, since waking a thread costs more than unwinding a sample.
  Delivery pop(std::chrono::milliseconds patience);

 private:
  bool is_urgent() const { return waiting_.is_last || size_ >= capacity_ / 64; }

  size_t capacity_;
  std::mutex mutex_;
  std::condition_variable urgent_;
  Delivery waiting_;
  size_t size_ = 0;
  uint64_t dropped_ = 0;
};

}  // namespace profgrind
