// The sample source that uses perf events. A ring can fill within milliseconds, so reading it only decodes
// and copies records.
#pragma once

#include <poll.h>

#include <map>
#include <tuple>
#include <vector>

#include "capture/sample_source.h"
#include "pgcollect/perf_source/event_set.h"
#include "pgcollect/perf_source/short_thread_detector.h"

namespace profgrind {

class PerfSource final : public SampleSource {
 public:
  // `pids` has a command that has yet to exec, or running processes. Throws Error, with the remedy, if the
  // kernel refuses.
  PerfSource(const CollectOptions& options, const std::vector<uint32_t>& pids, bool samples_from_exec);

  void describe(RecordingInfo& info) const override { events_.describe(info); }
  void set_sampling(bool is_on) override;
  bool wait(int descriptor, uint64_t timeout) override;
  void read(RecordBatch& batch) override;
  Outcome finish(RecordBatch& batch) override;

 private:
  void drain(Channel& channel, std::vector<Record>& records);
  bool accept_sample(uint32_t tid, SampleRecord& sample);
  void accept_loss(Channel& channel, LostRecord& lost) const;
  void switch_events();

  bool is_attached_;
  bool exec_starts_sampling_;
  uint64_t start_time_;
  uint64_t clock_offset_;
  EventSet events_;
  ShortThreadDetector short_threads_;
  std::vector<Record> initial_records_;
  std::vector<uint64_t> sampled_totals_;  // the sum of the periods of each event
  // For each thread, the kernel's id of the event that samples it, by CPU, event and period.
  std::map<uint32_t, std::map<std::tuple<uint32_t, uint8_t, uint64_t>, uint64_t>> event_ids_;
  bool is_sampling_ = false;
  bool is_fast_ = false;
  Limit fast_samples_{Limit::Kind::fast_clock};
  uint64_t switch_again_at_ = UINT64_MAX;
  std::vector<pollfd> polled_;
  bool tracking_was_busy_ = false;
};

}  // namespace profgrind
