// Unwinds many samples at once, on several threads. The threads only read the tables of rules and mappings,
// so they need no locks. A sample that needs a rule which has not been derived yet is left to the
// StackWalker.
#pragma once

#include <span>

#include "capture/module_catalog.h"
#include "capture/process_tracker.h"
#include "unwind/unwinder.h"

namespace profgrind {

struct UnwindJob {
  const SampleRecord* sample = nullptr;  // null if there is nothing to do
  const LiveProcess* process = nullptr;

  // The results. They are valid as long as the process's `layout` number equals this one.
  std::optional<Unwound> unwound;
  std::vector<UnwoundFrame> frames;
  uint64_t layout = 0;
};

ThreadState thread_state_of(const SampleRecord& sample, const RecordingInfo& info);

// The processes and the catalog must not change during the call.
void unwind_in_parallel(std::span<UnwindJob> jobs, const ModuleCatalog& modules, const RecordingInfo& info,
                        unsigned thread_count);

}  // namespace profgrind
