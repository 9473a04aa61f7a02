// Where the records of a live recording come from. A new way of sampling implements this interface, and no
// later stage needs to change.
#pragma once

#include <vector>

#include "capture/records.h"
#include "model/recording.h"

namespace profgrind {

// Records in any order. Their times are on CLOCK_MONOTONIC.
struct RecordBatch {
  std::vector<Record> records;
  uint64_t complete_before = 0;  // no older record will follow
};

// All methods are called from the same thread.
class SampleSource {
 public:
  // What is known only at the end.
  struct Outcome {
    uint64_t cpu_time = 0;  // the CPU time of the sampled threads while sampling was on
    std::vector<Limit> limits;
  };

  virtual ~SampleSource() = default;

  // Sets what is sampled and how: the events, the rate, the stack window and whether the kernel is covered.
  virtual void describe(RecordingInfo& info) const = 0;
  virtual void set_sampling(bool is_on) = 0;
  // Returns when there are records to read, when `descriptor` is readable, or after `timeout` nanoseconds.
  // Returns whether `descriptor` is readable.
  virtual bool wait(int descriptor, uint64_t timeout) = 0;
  virtual void read(RecordBatch& batch) = 0;
  // Stops sampling permanently, and reads the remaining records.
  virtual Outcome finish(RecordBatch& batch) = 0;
};

}  // namespace profgrind
