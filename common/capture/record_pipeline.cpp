#include "capture/record_pipeline.h"

#include <algorithm>

#include "base/clock.h"
#include "capture/runtime_hints.h"

namespace profgrind {

RecordPipeline::RecordPipeline(Recording& recording, SampleSink& sink, uint64_t start_time, Origin origin,
                               OpenBinary open_binary)
    : recording_(recording),
      sink_(sink),
      start_time_(start_time),
      is_live_(origin == Origin::running),
      cpu_event_(recording.info.find_event(ValueRole::cpu_time)),
      modules_(recording.code, std::move(open_binary)),
      jit_(start_time, is_live_, recording.info.has_monotonic_times),
      processes_(recording, modules_, origin == Origin::elsewhere ? nullptr : &jit_),
      walker_(recording, modules_, is_live_),
      balance_(recording.info.has_kernel_stacks) {
  if (const std::optional<uint8_t> event = recording.info.find_event(ValueRole::wait_time)) {
    waits_.emplace(*event, walker_, sink);
  }
}

void RecordPipeline::add(const Record& record) {
  const Task task{record.pid, record.tid, since_start(record.time)};
  std::visit([&](const auto& body) { handle(task, body); }, record.body);
}

void RecordPipeline::handle(Task task, const SampleRecord& record) {
  if (record.in_kernel && record.event == cpu_event_ && is_live_ && !recording_.info.includes_kernel) {
    return balance_.add_kernel_time(record.period);
  }
  const auto [process, thread] = processes_.sampled(task);
  const auto [stack, end] = walker_.walk(task, record, process, thread);
  const Sample sample{task.time,   static_cast<int64_t>(record.period), 0, stack, thread.row, end,
                      record.event};
  if (waits_ && recording_.info.events[record.event].is_wait()) return waits_->set_stack(task.tid, sample);
  if (record.event == cpu_event_) {
    if (const uint64_t missed = balance_.add_sample(task.tid, record); missed != 0) {
      const uint64_t start = task.time - std::min(task.time, missed);
      add_gap({PseudoFrame::kernel, missed, {start, start + missed}}, thread.row);
    }
  }
  if (is_live_ && end == StackEnd::not_recorded && record.in_kernel && recording_.info.has_kernel_stacks) {
    // During exec and exit a thread has no user stack, so there is none that could be called truncated.
    const uint64_t length = record.event == cpu_event_ ? record.period : 1;
    return sink_.add({task.time - std::min(task.time, length), sample.weight, length,
                      walker_.push(no_id<StackId>, PseudoFrame::kernel), thread.row, StackEnd::entry_point,
                      record.event});
  }
  sink_.add(sample);
}

void RecordPipeline::handle(Task task, const ForkRecord& record) {
  processes_.fork(task, record);
  balance_.start_thread(task.tid);
}

void RecordPipeline::handle(Task task, const ExitRecord& record) {
  if (waits_) waits_->forget(task.tid);
  balance_.end_thread(task.tid);
  processes_.exit(task, record);
}

void RecordPipeline::handle(Task, const LostRecord& record) {
  (record.are_samples ? recording_.stats.lost_samples : recording_.stats.lost_events) += record.count;
  if (record.are_samples) balance_.add_loss(record.cpu_time);
}

void RecordPipeline::handle(Task task, const SwitchRecord& record) {
  if (!waits_) return;
  task.time -= std::min(task.time, record.earlier_by);
  if (!record.is_out) return waits_->switch_in(task);
  waits_->switch_out(task, processes_.sampled(task).second.row, record.is_preempted);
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
  // The rows show any amount. A note is worth its line from 2% on.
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
  processes_.close_unused_binaries();
}

void RecordPipeline::flush(uint64_t time) {
  if (waits_) waits_->flush(since_start(time));
  jit_.take_used(recording_.code, recording_.jit_functions);
}

void RecordPipeline::finish() {
  jit_.finish();
  jit_.take_used(recording_.code, recording_.jit_functions);
  add_runtime_hints(recording_, walker_.sample_counts());
  if (cpu_event_) balance_cpu_time();
}

bool RecordPipeline::needs_fresh_records() const {
  return walker_.reads_processes() || recording_.info.unwind == UnwindMethod::frame_pointers ||
         jit_.is_watching();
}

}  // namespace profgrind
