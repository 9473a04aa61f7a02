// Builds a profile from records in time order: tracks processes, unwinds samples and interns their stacks.
#pragma once

#include <vector>

#include "capture/jit/jit_watcher.h"
#include "capture/module_catalog.h"
#include "capture/processes.h"
#include "capture/records.h"
#include "capture/sampled_process.h"
#include "capture/wait_ledger.h"
#include "model/sample_sums.h"
#include "model/stack_interner.h"
#include "unwind/unwinder.h"

namespace profgrind {

// Where the processes of the records are.
enum class Origin { running, ran_here, elsewhere };

class ProfileAssembler {
 public:
  // `start_time` is by the clock of the records. Unless it `needs_times`, samples are whole only after
  // `finish`.
  ProfileAssembler(Profile& profile, uint64_t start_time, Origin origin, OpenBinary open_binary = nullptr,
                   bool needs_times = true);

  void add(const Record& record);

  // Call these now and then while the processes run, and `finish` when all records have been added.
  void read_jit_files() { jit_.read_files(); }
  void store_jit_names() { jit_.take_used(catalog_, profile_.jit_functions); }
  void settle_waits(uint64_t time) { waits_.settle(since_start(time)); }
  void finish();
  // Whether it looks into running processes, and so should get their records soon.
  bool is_in_a_hurry() const { return reads_processes_ || trusts_frame_pointers_ || jit_.is_watching(); }

 private:
  void add_sample(const Record& record, const SampleRecord& sample);
  StackEnd find_frames(const Record& record, const SampleRecord& sample, Process::LiveThread& thread,
                       SampledProcess& code);
  void add_mapping(const Record& record, const MappingRecord& mapping);
  ModuleId generated_code(const Record& record);
  void close_stack_gap(uint32_t tid, const SampleRecord& sample);
  uint64_t since_start(uint64_t time) const { return time - std::min(time, start_time_); }

  Profile& profile_;
  uint64_t start_time_;
  bool is_live_;
  bool has_jit_files_;
  std::optional<size_t> wait_event_;
  bool trusts_frame_pointers_;
  Processes processes_;
  ModuleCatalog catalog_;
  StackInterner stacks_;
  SampleSums samples_;
  JitWatcher jit_;
  WaitLedger waits_;
  std::vector<UnwoundFrame> frames_;
  std::vector<std::pair<StackNode, StackId>> last_stack_;
  std::pair<uint32_t, uint64_t> last_stack_gap_;
  bool reads_processes_ = false;
};

}  // namespace profgrind
