// The main thread's part of a recording. It reads the sample source, switches sampling on and off, and
// handles signals.
#pragma once

#include <vector>

#include "capture/mapped_files.h"
#include "capture/sample_source.h"
#include "cli/console.h"
#include "pgcollect/output_file.h"
#include "pgcollect/sampling_window.h"
#include "pgcollect/target/command_lines.h"
#include "pgcollect/target/cpu_account.h"
#include "pgcollect/target/job.h"
#include "pgcollect/target/newcomers.h"
#include "pgcollect/target/targets.h"

namespace profgrind {

class Session {
 public:
  Session(const CollectOptions& options, const Targets& targets, Signals& signals, const Job& job,
          const Console& console);

  // Starts the command, and returns when the file is complete.
  void record(OutputFile& output);

 private:
  void add_targets();
  void describe_running(const std::vector<uint32_t>& pids);
  void read_source();
  void inspect_new_records();
  void measure_cpu_time(uint64_t at_least = 0);
  void set_sampling(bool is_on);
  bool is_interrupted();
  bool have_targets_ended();
  std::string status_text() const;

  const CollectOptions& options_;
  std::vector<uint32_t> pids_;
  Command* command_;
  const ProcessGroup* group_;
  Signals& signals_;
  const Job& job_;
  const Console& console_;
  SamplingWindow window_;
  uint64_t start_time_;
  std::unique_ptr<SampleSource> source_;
  Recording recording_;  // owned by the recorder's thread while recording
  std::optional<uint8_t> wait_event_;
  MappedFiles files_;
  CpuAccount account_;
  CommandLines command_lines_;
  std::optional<Newcomers> newcomers_;
  RecordBatch batch_;  // what has not been handed to the recorder yet
  std::vector<Limit> limits_;
  std::optional<int> command_status_;
  bool is_sampling_ = false;
  uint64_t next_measurement_ = 0;
  uint64_t sample_count_ = 0;
  uint64_t lost_count_ = 0;
};

}  // namespace profgrind
