// The path that every record takes, whether it comes from a live source or from a file:
//
//   records in time order -> ProcessTracker -> StackWalker -> SampleSink
#pragma once

#include <map>
#include <optional>

#include "capture/cpu_time_balance.h"
#include "capture/process_tracker.h"
#include "capture/stack_walker.h"
#include "capture/wait_tracker.h"

namespace profgrind {

// Where the recorded processes are.
enum class Origin { running, ran_here, elsewhere };

class RecordPipeline {
 public:
  // The recording's `info` must be complete. `start_time` is on the same clock as the records.
  RecordPipeline(Recording& recording, SampleSink& sink, uint64_t start_time, Origin origin,
                 OpenBinary open_binary = nullptr, LoadKernelSymbols load_kernel = nullptr);

  void add(const Record& record);
  // Has the same effect as adding the records one by one, but unwinds on `thread_count` threads.
  void add_all(std::span<const Record* const> records, unsigned thread_count);

  // While the processes run, call this after each batch of records: it reads JIT files and closes binaries.
  void end_batch();
  // Passes on the data that is being held back, up to `time`: unfinished waits and the names of generated
  // code.
  void flush(uint64_t time);
  // Call this after the last record.
  void finish();
  // Empties the recording's tree of stacks, which bounds its memory. The sink must forget its stack ids too.
  void restart_stacks();

  // Whether the pipeline reads from running processes, and so needs their records without much delay.
  bool needs_fresh_records() const;

 private:
  void handle(Task task, const SampleRecord& record, UnwindJob* job = nullptr);
  void handle(Task task, const MappingRecord& record) { processes_.map(task, record); }
  void handle(Task task, const ForkRecord& record);
  void handle(Task task, const ExitRecord& record);
  void handle(Task task, const NameRecord& record) { processes_.rename(task, record); }
  void handle(Task task, const CommandRecord& record) { processes_.set_command(task, record); }
  void handle(Task task, const LostRecord& record);
  void handle(Task, const ThrottleRecord&) { ++recording_.stats.throttles; }
  void handle(Task task, const SwitchRecord& record);
  void handle(Task task, const WokenRecord& record);
  void handle(Task task, const PauseRecord& record);
  void handle(Task task, const CpuTimeRecord& record);

  void add_wait_stack(Task task, const SampleRecord& record);
  void add_kernel_root(Task task, const SampleRecord& record, ThreadId thread);
  void add_gap(const CpuTimeBalance::Gap& gap, ThreadId thread);
  void balance_cpu_time();
  uint64_t since_start(uint64_t time) const { return time - std::min(time, start_time_); }

  Recording& recording_;
  SampleSink& sink_;
  uint64_t start_time_;
  uint64_t flushed_until_ = 0;
  bool is_live_;
  bool has_all_stacks_ = true;
  std::optional<uint8_t> cpu_event_;
  ModuleCatalog modules_;
  JitWatcher jit_;
  ProcessTracker processes_;
  StackWalker walker_;
  std::optional<WaitTracker> waits_;
  CpuTimeBalance balance_;
  std::vector<UnwindJob> jobs_;  // a member, so that its memory is reused
};

}  // namespace profgrind
