// The sample source that uses perf events. A ring buffer can fill within milliseconds, so reading it only
// decodes and copies records.
#pragma once

#include <poll.h>

#include <map>
#include <tuple>
#include <vector>

#include "capture/sample_source.h"
#include "pgcollect/perf_source/event_set.h"
#include "pgcollect/perf_source/exit_statuses.h"
#include "pgcollect/perf_source/short_thread_detector.h"
#include "pgcollect/perf_source/wait_sampling.h"
#include "pgcollect/target/targets.h"

namespace profgrind {

class PerfSource final : public SampleSource {
 public:
  // Throws Error, with advice for the user, if the kernel refuses.
  PerfSource(const CollectOptions& options, const Targets& targets, bool samples_from_exec);

  void describe(RecordingInfo& info) const override { events_.describe(info); }
  void set_sampling(bool is_on) override;
  bool wait(int descriptor, uint64_t timeout) override;
  void read(RecordBatch& batch) override;
  Outcome finish(RecordBatch& batch) override;

 private:
  void drain(Channel& channel, std::vector<Record>& records);
  bool accept(Channel& channel, Record& record);
  bool accept_sample(uint32_t tid, SampleRecord& sample);
  void accept_loss(Channel& channel, LostRecord& lost) const;
  void switch_events();
  void adapt_to_waits(uint64_t time, std::vector<Record>& records);

  bool is_attached_;
  bool follows_cpus_;
  bool exec_starts_sampling_;
  uint64_t start_time_;
  uint64_t clock_offset_;
  EventSet events_;
  ShortThreadDetector short_threads_;
  ExitStatuses exit_statuses_;
  std::optional<WaitSampling> waits_;
  uint64_t wait_period_ = 1;
  uint64_t set_wait_period_again_at_ = UINT64_MAX;
  std::vector<Record> initial_records_;
  std::vector<uint64_t> sampled_totals_;  // the sum of the periods of each event
  // For each thread, the kernel's id of the event that samples it, by CPU, event and period.
  std::map<uint32_t, std::map<std::tuple<uint32_t, uint8_t, uint64_t>, uint64_t>> event_ids_;
  std::vector<uint32_t> ended_threads_;
  bool is_sampling_ = false;
  bool is_fast_ = false;
  Limit fast_samples_{Limit::Kind::fast_clock};
  uint64_t switch_again_at_ = UINT64_MAX;
  std::vector<pollfd> polled_;
  bool tracking_was_busy_ = false;
};

}  // namespace profgrind
