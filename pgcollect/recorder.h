// The thread behind the queue: orders records, assembles the profile and writes it out.
#pragma once

#include <future>

#include "pgcollect/output_file.h"
#include "pgcollect/record_queue.h"
#include "pgcollect/tally.h"

namespace profgrind {

class Recorder {
 public:
  // The profile and the output belong to the thread until `finish` returns.
  Recorder(Profile& profile, OutputFile& output, uint64_t start_time);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  void push(Delivery delivery) { queue_.push(std::move(delivery)); }
  bool has_failed() const;
  // Waits for the last delivery to be written. Throws what the thread threw.
  Tally finish() { return result_.get(); }

 private:
  RecordQueue queue_;
  std::future<Tally> result_;
};

}  // namespace profgrind
