#include "capture/record_pipeline.h"

#include <algorithm>

#include "base/clock.h"
#include "capture/runtime_hints.h"

namespace profgrind {

RecordPipeline::RecordPipeline(Recording& recording, SampleSink& sink, uint64_t start_time, Origin origin,
                               OpenBinary open_binary, LoadKernelSymbols load_kernel)
    : recording_(recording),
      sink_(sink),
      start_time_(start_time),
      is_live_(origin == Origin::running),
      cpu_event_(recording.info.find_event(ValueRole::cpu_time)),
      modules_(recording.code, std::move(open_binary)),
      jit_(start_time, is_live_, recording.info.has_monotonic_times),
      processes_(recording, modules_, origin == Origin::elsewhere ? nullptr : &jit_),
      walker_(recording, modules_, is_live_, std::move(load_kernel)),
      balance_(recording.info.has_kernel_stacks) {
  if (recording.info.find_event(ValueRole::wait_time)) waits_.emplace(recording.info, walker_, sink);
}

void RecordPipeline::add(const Record& record) {
  const Task task{record.pid, record.tid, since_start(record.time)};
  std::visit([&](const auto& body) { handle(task, body); }, record.body);
}

void RecordPipeline::add_all(std::span<const Record* const> records, unsigned thread_count) {
  // A slice must be large enough to be worth starting the threads, and small enough for the results to stay
  // in the CPU caches.
  constexpr size_t least_records = 64;
  const size_t most_records = size_t{256} * thread_count;
  while (thread_count > 1 && records.size() >= least_records) {
    const std::span<const Record* const> slice = records.first(std::min(records.size(), most_records));
    records = records.subspan(slice.size());
    jobs_.resize(slice.size());
    for (size_t i = 0; i < slice.size(); ++i) {
      const auto* sample = std::get_if<SampleRecord>(&slice[i]->body);
      const bool has_stack = sample != nullptr && sample->architecture != nullptr;
      jobs_[i].process = has_stack ? processes_.find(slice[i]->pid) : nullptr;
      jobs_[i].sample = jobs_[i].process != nullptr ? sample : nullptr;
    }
    unwind_in_parallel(jobs_, modules_, recording_.info, thread_count);
    for (size_t i = 0; i < slice.size(); ++i) {
      const Record& record = *slice[i];
      if (jobs_[i].unwound) {
        handle({record.pid, record.tid, since_start(record.time)}, *jobs_[i].sample, &jobs_[i]);
      } else {
        add(record);
      }
    }
  }
  for (const Record* record : records) add(*record);
}

void RecordPipeline::handle(Task task, const SampleRecord& record, UnwindJob* job) {
  if (record.in_kernel && record.event == cpu_event_ && is_live_ && !recording_.info.includes_kernel) {
    return balance_.add_kernel_time(record.period);
  }
  if (waits_ && recording_.info.events[record.event].is_wait()) return add_wait_stack(task, record);
  if (const std::optional<ThreadId> ended =
          record.in_kernel ? processes_.row_if_ended(task.tid) : std::nullopt) {
    if (record.event == cpu_event_) balance_.add_sample(task.tid, record);
    return add_kernel_root(task, record, *ended);
  }
  const auto [process, thread] = processes_.sampled(task);
  const auto [stack, end] = walker_.walk(task, record, process, thread, job);
  if (record.event == cpu_event_) {
    const bool has_own_clock = recording_.info.sampler == Sampler::perf_events && recording_.info.pid != 0;
    if (waits_ && has_own_clock) waits_->add_cpu_time(task.tid, record.period);
    if (const uint64_t missed = balance_.add_sample(task.tid, record); missed != 0) {
      const uint64_t start = task.time - std::min(task.time, missed);
      add_gap({PseudoFrame::kernel, missed, {start, start + missed}}, thread.row);
    }
  }
  if (is_live_ && end == StackEnd::not_recorded && record.in_kernel && recording_.info.has_kernel_stacks) {
    return add_kernel_root(task, record, thread.row);
  }
  sink_.add({task.time, static_cast<int64_t>(record.period), 0, stack, thread.row, end, record.event});
}

// During exec and exit, and in kernel threads, there is no user stack. Such a stack starts at [kernel], and
// does not count as truncated.
void RecordPipeline::add_kernel_root(Task task, const SampleRecord& record, ThreadId thread) {
  const uint64_t length = record.event == cpu_event_ ? record.period : 1;
  sink_.add({task.time - std::min(task.time, length), static_cast<int64_t>(record.period), length,
             walker_.push_kernel(no_id<StackId>, record), thread, StackEnd::entry_point, record.event});
}

void RecordPipeline::add_wait_stack(Task task, const SampleRecord& record) {
  if (processes_.row_if_ended(task.tid)) return;
  const auto [process, thread] = processes_.sampled(task);
  const StackWalker::Result frames = walker_.walk(task, record, process, thread);
  const WaitTracker::Stack stack{frames, walker_.wait_kind(frames.stack, record), record.period};
  if (record.wait_start == 0) return waits_->set_next_stack(task.tid, stack);
  waits_->set_current_stack(task.tid, since_start(record.wait_start), stack);
}

void RecordPipeline::handle(Task task, const ForkRecord& record) {
  processes_.fork(task, record);
  balance_.start_thread(task.tid);
  if (waits_ && recording_.info.sampler == Sampler::perf_events) {
    waits_->start_thread(task, processes_.row_of(task));
  }
}

void RecordPipeline::handle(Task task, const ExitRecord& record) {
  if (waits_) waits_->end_thread(task.tid);
  balance_.end_thread(task.tid);
  processes_.exit(task, record);
}

void RecordPipeline::handle(Task, const LostRecord& record) {
  (record.are_samples ? recording_.stats.lost_samples : recording_.stats.lost_events) += record.count;
  if (record.are_samples) balance_.add_loss(record.cpu_time);
}

void RecordPipeline::handle(Task task, const SwitchRecord& record) {
  if (!waits_ || processes_.row_if_ended(task.tid)) return;
  task.time -= std::min(task.time, record.earlier_by);
  if (!record.is_out) return waits_->switch_in(task);
  waits_->switch_out(task, processes_.sampled(task).second.row, record);
}

void RecordPipeline::handle(Task task, const WokenRecord& record) {
  if (waits_) waits_->wake(task, since_start(record.wait_start));
}

void RecordPipeline::handle(Task task, const PauseRecord& record) {
  if (waits_) waits_->set_paused(record.is_paused, task.time);
}

void RecordPipeline::handle(Task task, const CpuTimeRecord& record) {
  recording_.stats.cpu_time = record.total;
  balance_.add_measurement(task.time, record);
}

void RecordPipeline::add_gap(const CpuTimeBalance::Gap& gap, ThreadId thread) {
  if (!cpu_event_ || (gap.cause == PseudoFrame::kernel && !recording_.info.includes_kernel)) return;
  sink_.add({.time = gap.span.start,
             .weight = static_cast<int64_t>(gap.amount),
             .length = gap.span.end - gap.span.start,
             .stack = walker_.push(no_id<StackId>, gap.cause),
             .thread = thread,
             .event = *cpu_event_});
}

void RecordPipeline::balance_cpu_time() {
  std::map<PseudoFrame, uint64_t> amounts{{PseudoFrame::kernel, balance_.attributed_kernel_time()}};
  std::optional<ThreadId> thread;
  for (const CpuTimeBalance::Gap& gap : balance_.gaps()) {
    if (!thread) thread = processes_.unknown_thread();
    add_gap(gap, *thread);
    amounts[gap.cause] += gap.amount;
  }
  // The profile's rows show these amounts however small they are. A note is added only from 2% of the CPU
  // time on.
  RecordingStats& stats = recording_.stats;
  const auto note = [&](Limit::Kind kind, uint64_t amount) {
    if (amount >= std::max(stats.cpu_time / 50, 10 * millisecond)) {
      stats.limits.push_back({kind, amount, stats.cpu_time});
    }
  };
  if (recording_.info.has_kernel_stacks) {
    note(Limit::Kind::unsampled_time, amounts[PseudoFrame::kernel] + amounts[PseudoFrame::unsampled]);
    return;
  }
  note(recording_.info.includes_kernel ? Limit::Kind::kernel_without_stacks : Limit::Kind::kernel_left_out,
       amounts[PseudoFrame::kernel]);
  note(Limit::Kind::unsampled_time, amounts[PseudoFrame::unsampled]);
}

void RecordPipeline::end_batch() {
  jit_.read_files();
  processes_.release_unused();
}

void RecordPipeline::flush(uint64_t time) {
  flushed_until_ = since_start(time);
  if (waits_) waits_->flush(flushed_until_);
  jit_.take_used(recording_.code, recording_.jit_functions);
}

void RecordPipeline::finish() {
  if (waits_) waits_->set_paused(true, flushed_until_);
  jit_.finish();
  jit_.take_used(recording_.code, recording_.jit_functions);
  if (has_all_stacks_) add_runtime_hints(recording_, walker_.sample_counts());
  if (cpu_event_) balance_cpu_time();
}

void RecordPipeline::restart_stacks() {
  has_all_stacks_ = false;
  processes_.forget_last_stacks();
  walker_.restart_tree(waits_ ? waits_->held_stacks() : std::vector<StackId*>());
}

bool RecordPipeline::needs_fresh_records() const {
  return walker_.reads_processes() || recording_.info.unwind == UnwindMethod::frame_pointers ||
         jit_.is_watching();
}

}  // namespace profgrind
