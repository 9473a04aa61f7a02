// Makes a recording's total equal the CPU time that the kernel measured. Samples miss the last part of each
// thread's life, part of each context switch, whatever was lost, and for an ordinary user all time in the
// kernel. This class finds those amounts by comparing the samples with the kernel's CPU time accounting.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "capture/records.h"
#include "model/pseudo_frame.h"
#include "model/recording.h"

namespace profgrind {

class CpuTimeBalance {
 public:
  // CPU time that no sample covers, and the span of the recording in which it was spent.
  struct Gap {
    PseudoFrame cause;  // kernel, unsampled or lost
    uint64_t amount;
    TimeRange span;
  };

  explicit CpuTimeBalance(bool samples_kernel) : samples_kernel_(samples_kernel) {}

  // Returns the time that the thread has spent in the kernel, unsampled, since its previous sample.
  uint64_t add_sample(uint32_t tid, const SampleRecord& sample);
  // For a sample in the kernel that is left out of the recording.
  void add_kernel_time(uint64_t amount) { kernel_time_ += amount; }
  void add_loss(uint64_t cpu_time);
  void add_measurement(uint64_t time, CpuTimeRecord measured);
  void start_thread(uint32_t tid);
  void end_thread(uint32_t tid) { threads_.erase(tid); }

  // The rest of the measured time, which cannot be attributed to a thread. Call this after the last record.
  std::vector<Gap> gaps() const;
  // The total time that was passed to `add_kernel_time` or returned by `add_sample`.
  uint64_t attributed_kernel_time() const { return kernel_time_; }

 private:
  struct Measurement {
    uint64_t time;
    uint64_t uncovered;
    uint64_t lost;  // an upper bound on the CPU time of the samples lost so far
  };
  // What one perf event has counted for a thread.
  struct Counter {
    uint64_t covered = 0;  // the time covered by samples and by the kernel time between them
    uint64_t losses = 0;   // the value of `losses_` when the counter was last read
  };
  struct ThreadCounters {
    uint64_t losses_at_start = 0;
    std::map<uint64_t, Counter> by_event_id;
  };

  bool samples_kernel_;
  uint64_t sampled_time_ = 0;
  uint64_t sampled_kernel_time_ = 0;  // the part of `sampled_time_` that was in the kernel
  uint64_t kernel_time_ = 0;          // unsampled time in the kernel, between samples
  uint64_t lost_time_ = 0;
  uint64_t losses_ = 0;
  uint64_t measured_system_time_ = 0;
  std::vector<Measurement> measurements_;
  std::map<uint32_t, ThreadCounters> threads_;
};

}  // namespace profgrind
