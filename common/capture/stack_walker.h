// Turns a sample's registers and stack memory into a stack of the recording's locations.
#pragma once

#include <vector>

#include "capture/kernel_frames.h"
#include "capture/module_catalog.h"
#include "capture/parallel_unwinding.h"
#include "capture/process_tracker.h"
#include "capture/records.h"
#include "capture/tail_calls.h"
#include "model/stack_interner.h"
#include "unwind/unwinder.h"

namespace profgrind {

class SampledProcess;

class StackWalker {
 public:
  struct Result {
    StackId stack;
    StackEnd end;
  };

  // If `is_live`, the processes are running now, and their memory may be read.
  StackWalker(Recording& recording, ModuleCatalog& modules, bool is_live,
              LoadKernelSymbols load_kernel = nullptr)
      : info_(recording.info),
        code_(recording.code),
        modules_(modules),
        tail_calls_(recording.code, modules),
        kernel_(recording.code, modules, std::move(load_kernel), is_live),
        stacks_(recording.code.stacks),
        is_live_(is_live) {}

  // `job` may hold the sample's frames already.
  Result walk(Task task, const SampleRecord& sample, LiveProcess& process, LiveThread& thread,
              UnwindJob* job = nullptr);

  // Returns the stack with one more frame at its leaf. `stack` may be no_id.
  StackId push(StackId stack, PseudoFrame frame) { return stacks_.push(stack, modules_.location_of(frame)); }
  // Returns the stack with [kernel] appended, followed by the kernel's functions if they are known.
  StackId push_kernel(StackId stack, const SampleRecord& sample);
  // What the thread waits for. `stack` is the result of walking the sample.
  PseudoFrame wait_kind(StackId stack, const SampleRecord& sample);
  // How often `walk` has returned each stack. The table may be too short to include the newest stacks.
  const Table<StackId, uint32_t>& sample_counts() const { return sample_counts_; }
  // Whether the walker has had to read the memory of a running process, which works only for recent samples.
  bool reads_processes() const { return reads_processes_; }

  // Empties the recording's tree of stacks. The stacks that `kept` points to are added again, and get new
  // ids.
  void restart_tree(std::span<StackId* const> kept);

 private:
  StackEnd find_frames(Task task, const SampleRecord& sample, LiveProcess& process, LiveThread& thread,
                       SampledProcess& code, UnwindJob* job);
  StackId push_frames(StackId stack, const LiveProcess& process, LiveThread& thread, SampledProcess& code);
  void close_stack_gap(uint32_t tid, const SampleRecord& sample);

  const RecordingInfo& info_;
  const CodeTables& code_;
  ModuleCatalog& modules_;
  TailCalls tail_calls_;
  KernelFrames kernel_;
  StackInterner stacks_;
  Table<StackId, uint32_t> sample_counts_;
  FlatMap<StackId, PseudoFrame> wait_kinds_;
  bool is_live_;
  bool reads_processes_ = false;
  std::vector<UnwoundFrame> frames_;              // of the current sample, leaf first
  std::pair<uint32_t, uint64_t> last_stack_gap_;  // thread and address
};

}  // namespace profgrind
