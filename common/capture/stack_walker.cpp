#include "capture/stack_walker.h"

#include <algorithm>

#include "base/clock.h"
#include "capture/procfs/live_process.h"
#include "capture/sampled_process.h"
#include "capture/wait_kinds.h"
#include "unwind/blocked_thread.h"

namespace profgrind {

StackWalker::Result StackWalker::walk(Task task, const SampleRecord& sample, LiveProcess& process,
                                      LiveThread& thread, UnwindJob* job) {
  SampledProcess code(process, modules_, is_live_ ? std::optional(task.tid) : std::nullopt);
  StackEnd end = find_frames(task, sample, process, thread, code, job);
  if (end == StackEnd::no_unwind_info && !frames_.empty() && code.is_in_unreadable_file(frames_.back())) {
    end = StackEnd::unreadable_binary;
  }
  // Every wait is in the kernel, so a [kernel] frame would add nothing to its stack. A hardware counter's
  // interrupt can skid into the kernel even if the kernel is not being sampled.
  const bool is_wait = !info_.events.empty() && info_.events[sample.event].is_wait();
  const bool in_kernel = sample.in_kernel && info_.has_kernel_stacks && (!is_wait || frames_.empty());

  StackId stack =
      end == StackEnd::entry_point ? no_id<StackId> : push(no_id<StackId>, PseudoFrame::truncated);
  if (end == StackEnd::unmapped || (frames_.empty() && !in_kernel)) stack = push(stack, PseudoFrame::unknown);
  stack = push_frames(stack, process, thread, code);
  if (in_kernel) stack = is_wait ? push(stack, PseudoFrame::kernel) : push_kernel(stack, sample);
  if (index_of(stack) >= sample_counts_.size()) sample_counts_.resize(index_of(stack) + 1);
  if (!is_wait) ++sample_counts_[stack];
  return {stack, end};
}

StackId StackWalker::push_kernel(StackId stack, const SampleRecord& sample) {
  return kernel_.push(stacks_, push(stack, PseudoFrame::kernel), sample.kernel_callchain);
}

void StackWalker::restart_tree(std::span<StackId* const> kept) {
  const Table<StackId, StackNode> old = stacks_.take_nodes();
  sample_counts_ = {};
  wait_kinds_.clear();
  for (StackId* stack : kept) {
    std::vector<LocationId> path;
    for (; *stack != no_id<StackId>; *stack = old[*stack].parent) path.push_back(old[*stack].location);
    for (; !path.empty(); path.pop_back()) *stack = stacks_.push(*stack, path.back());
  }
}

PseudoFrame StackWalker::wait_kind(StackId stack, const SampleRecord& sample) {
  // The result is cached per stack, since a stack ends at one instruction, which nearly always makes the same
  // system call.
  return find_or_make(wait_kinds_, stack, [&] {
    return kind_of_wait(sample.kernel_callchain.empty() ? name_of_system_call(sample.system_call)
                                                        : kernel_.system_call_in(sample.kernel_callchain),
                        code_, stack);
  });
}

StackId StackWalker::push_frames(StackId stack, const LiveProcess& process, LiveThread& thread,
                                 SampledProcess& code) {
  std::vector<LiveThread::KnownFrame>& known = thread.last_frames;
  if (std::exchange(thread.last_layout, process.layout) != process.layout) known.clear();
  if (std::exchange(thread.last_root, stack) != stack) known.clear();
  const auto first_new = std::ranges::mismatch(known.begin(), known.end(), frames_.rbegin(), frames_.rend(),
                                               {}, &LiveThread::KnownFrame::frame);
  known.erase(first_new.in1, known.end());
  if (!known.empty()) stack = known.back().stack;

  for (size_t depth = known.size(); depth < frames_.size(); ++depth) {
    const size_t index = frames_.size() - 1 - depth;
    const UnwoundFrame& frame = frames_[index];
    LocationId location = code.location_of(frame);
    if (const Site* call =
            depth != 0 && frames_[index + 1].is_call ? code.site_of(frames_[index + 1]) : nullptr) {
      const LocationId caller = code_.stacks[stack].location;
      if (frame == one_missing_frame) {
        location = tail_calls_.only_callee(process, caller, call->call).value_or(location);
      } else if (frame.address.value != 0) {
        for (const LocationId jump : tail_calls_.between(process, caller, call->call, location)) {
          stack = stacks_.push(stack, jump);
        }
      }
    }
    stack = stacks_.push(stack, location);
    known.push_back({{frame.address, frame.is_call}, stack});
  }
  return stack;
}

StackEnd StackWalker::find_frames(Task task, const SampleRecord& sample, LiveProcess& process,
                                  LiveThread& thread, SampledProcess& code, UnwindJob* job) {
  if (task.time - process.live_return_paths_since > second / 2) {
    process.live_return_paths.clear();
    process.live_return_paths_since = task.time;
  }
  frames_.clear();
  if (sample.architecture == nullptr) {
    const bool is_kernel_thread =
        process.address_space.mappings().empty() && !process.is_loading && !is_live_;
    if (sample.callchain.empty()) return is_kernel_thread ? StackEnd::entry_point : StackEnd::not_recorded;
    const StackEnd end = unwind_callchain(sample.callchain, code, frames_);
    return end == StackEnd::no_frame_pointer && !sample.has_callers ? StackEnd::not_recorded : end;
  }
  // During exec, the registers are still those of the old program.
  process.is_loading &= sample.in_kernel && sample.stack.empty();
  if (process.is_loading) return StackEnd::not_recorded;

  const ThreadState state = thread_state_of(sample, info_);
  const bool is_done = job != nullptr && job->layout == process.layout && !job->unwound->sp_without_fp;
  if (is_done) frames_.swap(job->frames);
  const Unwound unwound = is_done ? *job->unwound : unwind_recovering_frame_pointer(state, code, frames_);
  if (unwound.end == StackEnd::unmapped && sample.in_kernel) return StackEnd::not_recorded;
  if (!is_live_) return unwound.end;
  if (thread.start_up.complete(task.tid, state, unwound, code, frames_)) return StackEnd::entry_point;
  reads_processes_ |= !unwound.chain_taken.empty() || unwound.end == StackEnd::unreadable_stack;
  if (unwound.end == StackEnd::unreadable_stack) close_stack_gap(task.tid, sample);
  return unwound.end;
}

// The stack copy stopped at a page that was never touched. Reading that page maps it, so later copies are
// complete.
void StackWalker::close_stack_gap(uint32_t tid, const SampleRecord& sample) {
  const uint64_t gap = sample.registers[sample.architecture->sp] + sample.stack.size();
  if (std::exchange(last_stack_gap_, {tid, gap}) != std::pair(tid, gap)) {
    read_process_memory(tid, {gap}, info_.stack_window);
  }
}

}  // namespace profgrind
