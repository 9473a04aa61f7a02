// The main thread's part of a recording: it empties the rings, keeps the schedule and answers signals.
#pragma once

#include <vector>

#include "pgcollect/output_file.h"
#include "pgcollect/perf_source/ring_reader.h"
#include "pgcollect/sampling_window.h"
#include "pgcollect/target/command.h"
#include "pgcollect/target/job.h"
#include "pgcollect/target/targets.h"

namespace profgrind {

class Session {
 public:
  // Opens the events, for a command that has yet to start or for running processes.
  Session(const CollectOptions& options, const std::vector<uint32_t>& pids, Signals& signals, const Job& job,
          const Console& console);

  // Returns with the file finished. `command` is null for running processes.
  void record(OutputFile& output, Command* command);

 private:
  void describe_running(const std::vector<uint32_t>& pids);
  void set_sampling(bool is_on);
  bool take_signals(Command* command);
  std::string status_text() const;

  const CollectOptions& options_;
  Signals& signals_;
  const Job& job_;
  const Console& console_;
  Schedule schedule_;
  Targets targets_;
  uint64_t start_time_;
  EventSet events_;
  RingReader reader_;
  Profile profile_;  // the recorder's thread has it while recording
  bool is_sampling_ = false;
  uint64_t switch_again_at_ = UINT64_MAX;
};

}  // namespace profgrind
