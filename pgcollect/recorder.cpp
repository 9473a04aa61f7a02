#include "pgcollect/recorder.h"

#include <thread>

#include "capture/batch_interval.h"
#include "capture/record_order.h"
#include "capture/record_pipeline.h"
#include "formats/pgdata/pgdata_writer.h"

namespace profgrind {
namespace {

constexpr size_t queue_capacity = size_t{128} << 20;
// A compiler's stacks rarely repeat, so without a bound, the tree would grow by a megabyte a second.
constexpr size_t most_stack_nodes = 1'800'000;
constexpr uint64_t flush_interval = 790 * millisecond;

// Chooses the number of threads from the bytes that are `waiting`. The queue stays short unless unwinding has
// fallen behind, so one thread is the usual result.
unsigned unwinding_threads(size_t waiting) {
  static const size_t most = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  return static_cast<unsigned>(std::min(1 + waiting / (queue_capacity / 24), most));
}

// Notes where truncated stacks end, and passes all samples on.
class TruncationCounter final : public SampleSink {
 public:
  TruncationCounter(const CodeTables& code, SampleSink& next) : code_(code), next_(next) {}

  void add(const Sample& sample) override {
    next_.add(sample);
    if (sample.end == StackEnd::entry_point || sample.end == StackEnd::unmapped || sample.is_span()) return;
    StackId outermost = sample.stack;  // the node below [truncated]
    while (code_.stacks[code_.stacks[outermost].parent].parent != no_id<StackId>) {
      outermost = code_.stacks[outermost].parent;
    }
    ++counts[code_.module_of(code_.stacks[outermost].location)];
  }

  std::map<ModuleId, uint64_t> counts;

 private:
  const CodeTables& code_;
  SampleSink& next_;
};

// Adds the limits that can be derived from the recording's totals.
void add_limits(Recording& recording, const SampleCounts& samples) {
  RecordingStats& stats = recording.stats;
  if (const uint64_t partial = samples.recorded() - samples.whole(); partial * 100 > samples.recorded()) {
    stats.limits.push_back({Limit::Kind::truncated_stacks, partial, samples.recorded()});
  }
  const uint64_t elapsed = stats.duration - std::min(stats.duration, stats.paused);
  const uint64_t off_cpu = elapsed - std::min(elapsed, stats.cpu_time);
  if (!recording.info.find_event(ValueRole::wait_time) && recording.info.pid != 0 &&
      off_cpu >= std::max(50 * millisecond, elapsed / 5)) {
    stats.limits.push_back({Limit::Kind::off_cpu_time, off_cpu, elapsed});
  }
}

}  // namespace

Recorder::Recorder(Recording& recording, OutputFile& output, uint64_t start_time)
    : recording_(recording),
      output_(output),
      start_time_(start_time),
      queue_(queue_capacity, recording.info.find_event(ValueRole::cpu_time)),
      result_(std::async(std::launch::async, &Recorder::run, this)) {}

Recorder::~Recorder() {
  if (result_.valid()) push({{}, UINT64_MAX}, true);
}

bool Recorder::has_failed() const {
  return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

SampleSummary Recorder::finish(RecordBatch last, RecordingStats stats) {
  final_stats_ = std::move(stats);
  push({std::move(last.records), UINT64_MAX}, true);
  return result_.get();
}

SampleSummary Recorder::run() {
  RecordOrder order;
  PgdataWriter writer(recording_);
  TruncationCounter truncations(recording_.code, writer);
  RecordPipeline pipeline(recording_, truncations, start_time_, Origin::running, nullptr,
                          recording_.info.has_kernel_functions ? KernelSymbols::of_running_kernel : nullptr);
  output_.append(writer.take_chunk());

  for (uint64_t last_flush = start_time_;;) {
    RecordBatch batch = queue_.pop(batch_interval(start_time_, pipeline.needs_fresh_records()));
    order.add(std::move(batch.records));
    const unsigned thread_count = unwinding_threads(order.size());
    order.release_until(batch.complete_before,
                        [&](std::span<Record* const> records) { pipeline.add_all(records, thread_count); });
    if (batch.complete_before == UINT64_MAX) break;
    pipeline.end_batch();
    if (recording_.code.stacks.size() > most_stack_nodes) {
      pipeline.restart_stacks();
      writer.forget_stacks();
    }
    if (now() - last_flush < flush_interval) continue;

    last_flush = now();
    recording_.stats.duration = last_flush - start_time_;
    pipeline.flush(batch.complete_before);
    if (writer.has_new_samples()) output_.append(writer.take_chunk());
  }
  pipeline.flush(start_time_ + final_stats_.duration);
  pipeline.finish();
  recording_.stats.duration = 0;
  recording_.stats += final_stats_;
  add_limits(recording_, writer.overview().samples);
  output_.append(writer.take_last_chunk());
  return {writer.overview(), std::move(truncations.counts)};
}

}  // namespace profgrind
