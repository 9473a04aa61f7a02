// The thread that consumes the record queue. It puts records in time order, runs them through the pipeline,
// and writes the file.
#pragma once

#include <future>
#include <map>

#include "model/overview.h"
#include "pgcollect/output_file.h"
#include "pgcollect/record_queue.h"

namespace profgrind {

// What the summary needs to know about the samples, which are not kept in memory after they are written.
struct SampleSummary {
  Overview overview;
  std::map<ModuleId, uint64_t> truncated_in;  // truncated stacks, by the module of their outermost frame
};

class Recorder {
 public:
  // The recording and the output belong to the thread until `finish` returns.
  Recorder(Recording& recording, OutputFile& output, uint64_t start_time);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  void push(RecordBatch batch, bool is_urgent) { queue_.push(std::move(batch), is_urgent); }
  bool has_failed() const;
  // Waits until the file is complete. `stats` has the duration, the pauses and the limits that the caller
  // knows of. Rethrows any exception from the recorder's thread.
  SampleSummary finish(RecordBatch last, RecordingStats stats);

 private:
  SampleSummary run();

  Recording& recording_;
  OutputFile& output_;
  uint64_t start_time_;
  RecordQueue queue_;
  RecordingStats final_stats_;  // set before the last batch is pushed
  std::future<SampleSummary> result_;
};

}  // namespace profgrind
