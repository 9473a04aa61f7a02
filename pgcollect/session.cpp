#include "pgcollect/session.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/text.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"
#include "cli/status_line.h"
#include "model/credentials.h"
#include "pgcollect/recorder.h"
#include "pgcollect/source_choice.h"
#include "pgcollect/summary.h"
#include "pgcollect/target/reader_priority.h"

namespace profgrind {
namespace {

constexpr uint64_t check_interval = 100 * millisecond;

}  // namespace

Session::Session(const CollectOptions& options, const Targets& targets, Signals& signals, const Job& job,
                 const Console& console)
    : options_(options),
      pids_(targets.pids),
      command_(targets.command),
      group_(targets.group),
      signals_(signals),
      job_(job),
      console_(console),
      window_(options),
      start_time_(now()),
      source_(open_source(options, targets, window_.is_open(), console)),
      account_(group_) {
  job.move_collector_out();
  recording_.info = {.command = group_ != nullptr     ? group_->description()
                                : command_ != nullptr ? mask_credentials(options.command)
                                                      : command_of(pids_.front()),
                     .pid = group_ != nullptr ? 0 : pids_.front(),
                     .unwind = options.unwind,
                     .start_time = now(CLOCK_REALTIME) - (now() - start_time_)};
  source_->describe(recording_.info);
  wait_event_ = recording_.info.find_event(ValueRole::wait_time);
  if (options.kernel == KernelTime::with_stacks && !options.off_cpu &&
      !recording_.info.has_kernel_functions) {
    limits_.push_back({Limit::Kind::kernel_without_functions});
  }
  batch_.records.push_back({start_time_, 0, 0, PauseRecord{true}});
  add_targets();
}

void Session::add_targets() {
  if (group_ != nullptr) {
    const std::vector<uint32_t> members = group_->processes();
    newcomers_.emplace(members);
    return describe_running(members);
  }
  Limit left_out{Limit::Kind::children_left_out};
  for (const uint32_t pid : pids_) {
    // Counts the children that are not recorded. A child that may be inspected but is not a target was
    // started a moment ago, and has inherited the events.
    const auto count = std::ranges::count_if(children_of(pid), [&](uint32_t child) {
      return std::ranges::count(pids_, child) == 0 && child != job_.pid() &&
             (!options_.includes_children || !may_inspect(child)) && !is_exiting(child);
    });
    left_out.amount += static_cast<uint64_t>(count);
    account_.add_process(pid, count == 0);
  }
  if (left_out.amount != 0) limits_.push_back(left_out);
  if (command_ == nullptr) describe_running(pids_);
}

void Session::describe_running(const std::vector<uint32_t>& pids) {
  std::set<uint32_t> described;
  for (const uint32_t pid : pids) {
    const std::optional<ProcessState> state = process_state(pid);
    if (!state) continue;
    if (described.contains(state->parent)) {
      batch_.records.push_back({start_time_, pid, pid, ForkRecord{state->parent, state->parent, false}});
    }
    described.insert(pid);
    std::ranges::move(describe_process(pid, start_time_), back_inserter(batch_.records));
  }
}

void Session::record(OutputFile& output) {
  const uint64_t begin = now();
  if (window_.is_open()) set_sampling(true);
  if (command_ != nullptr) command_->start();
  Recorder recorder(recording_, output, start_time_);
  prefer_prompt_wakeups();
  StatusLine status(!console_.is_quiet(), command_ != nullptr, [&] { return job_.is_in_background(); });
  if (command_ == nullptr) {
    console_.note(options_.paused
                      ? fmt::format("paused; 'kill -USR1 {}' starts recording, Ctrl-C stops", job_.pid())
                      : "recording; Ctrl-C stops");
  }

  for (uint64_t next_check = 0; !window_.is_over() && !recorder.has_failed();) {
    read_source();
    recorder.push(std::exchange(batch_, {}), files_.needs_closing());
    const bool is_signalled = source_->wait(signals_.descriptor(), window_.until_next_change());
    window_.advance_to(now() - begin);
    if (is_signalled || window_.time() >= next_check) {
      next_check = window_.time() + (command_ == nullptr || status.is_active() ? check_interval : second);
      if (is_interrupted() || have_targets_ended()) break;
      if (status.is_active()) status.show(status_text());
    }
    if (window_.is_open() != is_sampling_) set_sampling(!is_sampling_);
  }

  SampleSource::Outcome outcome = source_->finish(batch_);
  // The tracer misses the command's exit if this thread has reaped it first.
  if (command_status_) {
    batch_.records.push_back({now(), command_->pid(), command_->pid(), ExitRecord{command_status_}});
  }
  inspect_new_records();
  measure_cpu_time(outcome.cpu_time);
  RecordingStats stats{.duration = now() - start_time_, .limits = std::move(outcome.limits)};
  stats.paused = window_.open_time() == 0 ? stats.duration : window_.time() - window_.open_time();
  if (files_.unreadable_count() != 0) {
    limits_.push_back({Limit::Kind::out_of_descriptors, files_.unreadable_count()});
  }
  stats.limits.insert(stats.limits.end(), limits_.begin(), limits_.end());
  status.clear();
  const SampleSummary samples = recorder.finish(std::move(batch_), std::move(stats));
  print_summary(recording_, samples, output, console_);
}

void Session::read_source() {
  source_->read(batch_);
  inspect_new_records();
  if (now() >= next_measurement_) measure_cpu_time();
}

// This work cannot be left to the recorder's thread, since a process may have exited by then.
void Session::inspect_new_records() {
  if (newcomers_) {
    for (const auto [pid, time] : newcomers_->find(batch_.records, batch_.complete_before)) {
      if (!is_exiting(pid)) std::ranges::move(describe_process(pid, time - 1), back_inserter(batch_.records));
    }
  }
  const bool reads_command_lines = recording_.info.sampler == Sampler::perf_events;
  for (Record& record : batch_.records) {
    if (const auto* sample = std::get_if<SampleRecord>(&record.body)) {
      if (sample->event != wait_event_) ++sample_count_;
    } else if (auto* mapping = std::get_if<MappingRecord>(&record.body)) {
      files_.open(record.tid, *mapping);
    } else if (std::holds_alternative<ForkRecord>(record.body)) {
      account_.add_process(record.pid);
    } else if (auto* exit = std::get_if<ExitRecord>(&record.body)) {
      if (command_status_ && record.pid == command_->pid()) exit->status = command_status_;
    } else if (const auto* name = std::get_if<NameRecord>(&record.body); name != nullptr && name->is_exec) {
      // The ptrace sampler reports command lines itself.
      if (reads_command_lines) command_lines_.add_exec(record.pid, record.time, name->name);
    } else if (const auto* lost = std::get_if<LostRecord>(&record.body);
               lost != nullptr && lost->are_samples) {
      lost_count_ += lost->count;
    }
  }
  const size_t first_command = batch_.records.size();
  command_lines_.read(batch_.records);
  // These programs have just started, and their stacks are in place.
  for (const Record& started : std::span(batch_.records).subspan(first_command)) {
    map_untouched_stack(started.pid, recording_.info.stack_window);
  }
}

// The kernel's accounting misses a process that nobody waits for, so the sample source's own count serves as
// a lower bound.
void Session::measure_cpu_time(uint64_t at_least) {
  const uint64_t start = now();
  CpuTimeRecord used = account_.measure();
  used.total = std::max(used.total, at_least);
  batch_.records.push_back({start, 0, 0, used});
  // However many processes there are, measuring takes at most a five-hundredth of the time.
  next_measurement_ = start + std::max(check_interval, 500 * (now() - start));
}

void Session::set_sampling(bool is_on) {
  is_sampling_ = is_on;
  batch_.records.push_back({now(), 0, 0, PauseRecord{!is_on}});
  source_->set_sampling(is_on);
  account_.set_sampling(is_on);
  measure_cpu_time();
}

// Handles the pending signals, and returns whether one of them ends the recording.
bool Session::is_interrupted() {
  while (const std::optional<Signals::Received> signal = signals_.take()) {
    if (signal->toggles_sampling) {
      window_.toggle();
    } else if (command_ != nullptr) {
      command_->pass_on(*signal);
    } else {
      return true;
    }
  }
  return false;
}

bool Session::have_targets_ended() {
  if (command_ != nullptr) {
    if (!command_->has_ended()) return false;
    account_.add_reaped(command_->cpu_time());
    command_status_ = command_->status();
    return true;
  }
  if (group_ != nullptr) return !group_->cpu_time();
  std::erase_if(pids_,
                [](uint32_t pid) { return process_state(pid).value_or(ProcessState{true}).has_ended; });
  return pids_.empty();
}

std::string Session::status_text() const {
  return fmt::format("pgcollect: {:.1f} s, {}{}{}", static_cast<double>(window_.time()) / second,
                     format_count(sample_count_, "sample"),
                     lost_count_ == 0 ? "" : fmt::format(", {} lost", format_count(lost_count_)),
                     is_sampling_ ? "" : ", paused");
}

}  // namespace profgrind
