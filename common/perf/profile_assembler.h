// Builds a profile from records in time order: tracks processes, unwinds samples and interns their stacks.
#pragma once

#include <vector>

#include "perf/jit_watcher.h"
#include "perf/module_catalog.h"
#include "perf/processes.h"
#include "perf/records.h"
#include "profile/stack_interner.h"
#include "unwind/unwinder.h"

namespace profgrind {

class ProfileAssembler {
 public:
  // `start_time` is by the clock of the records.
  ProfileAssembler(Profile& profile, uint64_t start_time);

  void add(const Record& record);

  // Call these now and then while the processes run, and `finish` when all records have been added.
  void read_jit_files() { jit_.read_files(); }
  void store_jit_names() { jit_.take_used(catalog_, profile_.jit_functions); }
  void finish();

 private:
  void add_sample(const Record& record, const SampleRecord& sample);
  void add_mapping(const Record& record, const MappingRecord& mapping);
  ModuleId generated_code(const Record& record);
  void close_stack_gap(uint32_t tid, const SampleRecord& sample);

  Profile& profile_;
  uint64_t start_time_;
  bool trusts_frame_pointers_;
  Processes processes_;
  ModuleCatalog catalog_;
  StackInterner stacks_;
  JitWatcher jit_;
  std::vector<UnwoundFrame> frames_;
  std::pair<uint32_t, uint64_t> last_stack_gap_;
};

}  // namespace profgrind
