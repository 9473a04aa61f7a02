// Empties the rings. A ring can fill within milliseconds, so this only copies records and opens mapped files.
#pragma once

#include <poll.h>

#include <vector>

#include "capture/mapped_files.h"
#include "pgcollect/perf_source/event_set.h"
#include "pgcollect/record_queue.h"

namespace profgrind {

class RingReader {
 public:
  RingReader(EventSet& events, uint64_t start_time);

  // Records that were made up, such as those from /proc. They go out with the next delivery.
  void add(std::vector<Record> records);

  // Returns when there is something to read, or within `patience` nanoseconds. True if `other` is readable.
  bool wait(int other, uint64_t patience);
  uint64_t sample_count() const { return sample_count_; }
  uint64_t lost_samples() const { return totals_.lost_samples; }

  Delivery read();
  Delivery read_last();

 private:
  void drain(Channel& channel);

  EventSet& events_;
  std::vector<Event> recorded_;
  uint64_t start_time_;
  MappedFiles files_;
  std::vector<Record> records_;
  Totals totals_;
  uint64_t sample_count_ = 0;
  std::vector<pollfd> polled_;
  bool tracking_was_busy_ = false;
};

}  // namespace profgrind
