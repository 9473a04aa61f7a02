#include "pgcollect/perf_source/perf_source.h"

#include <algorithm>

#include "capture/batch_interval.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"

namespace profgrind {

namespace {

// A thread that is being created copies the old state of its events, so each change to the events is repeated
// after this delay.
constexpr uint64_t repeat_delay = 20 * millisecond;

bool is_filling_with_samples(const Channel& channel) {
  return channel.traffic == Traffic::samples && channel.ring->is_more_than_half_full();
}

}  // namespace

PerfSource::PerfSource(const CollectOptions& options, const Targets& targets, bool samples_from_exec)
    : is_attached_(!options.pids.empty()),
      follows_cpus_(targets.group != nullptr),
      exec_starts_sampling_(options.records_command() && samples_from_exec),
      start_time_(now()),
      clock_offset_(time_namespace_offset()),
      events_(options, targets.pids, targets.group, exec_starts_sampling_),
      short_threads_(events_.clock_period(false), start_time_),
      sampled_totals_(most_events) {
  const std::vector<uint32_t> pids = follows_cpus_ ? targets.group->processes() : targets.pids;
  for (const uint32_t pid : pids) exit_statuses_.watch(pid);
  RecordingInfo info;
  events_.describe(info);
  const std::optional<uint8_t> wait = info.find_event(ValueRole::wait_time);
  if (!wait) return;
  if (events_.has_sparse_waits()) waits_.emplace(*wait, info.stack_window);
  if (options.records_command()) return;
  const uint64_t time = now();
  events_.follow_switches(wait_period_);
  for (const uint32_t pid : pids) {
    std::ranges::move(describe_waits(pid, time, *wait, info.stack_window), back_inserter(initial_records_));
  }
}

void PerfSource::set_sampling(bool is_on) {
  is_sampling_ = is_on;
  if (!std::exchange(exec_starts_sampling_, false)) switch_events();
}

void PerfSource::switch_events() {
  events_.set_sampling(is_sampling_, is_fast_);
  switch_again_at_ = now() + repeat_delay;
}

bool PerfSource::wait(int descriptor, uint64_t timeout) {
  // Every tracking record (mmap, fork, exec) wakes the reader, so that files are opened in time. These
  // records come in bursts, and the rest of a burst can wait a moment.
  const bool ignores_tracking = std::exchange(tracking_was_busy_, false);
  polled_.clear();
  for (const Channel& channel : events_.channels()) {
    if (!ignores_tracking || channel.traffic != Traffic::tracking) {
      polled_.push_back({channel.owner.get(), POLLIN, 0});
    }
  }
  polled_.push_back({descriptor, POLLIN, 0});
  const auto interval =
      static_cast<uint64_t>(ignores_tracking ? 2 : batch_interval(start_time_, true).count());
  if (waits_) timeout = std::min(timeout, waits_->poll_interval() - 1);
  poll(polled_.data(), polled_.size(), static_cast<int>(std::min(interval, timeout / millisecond + 1)));
  return polled_.back().revents != 0;
}

void PerfSource::read(RecordBatch& batch) {
  // A record that is still being written may have a timestamp before `time`, but the records that depend on
  // it have later ones. The margin allows for clocks that differ a little between CPUs.
  const uint64_t time = now();
  batch.complete_before = time - millisecond;
  for (Record& record : std::exchange(initial_records_, {})) batch.records.push_back(std::move(record));
  if (std::ranges::any_of(events_.channels(), is_filling_with_samples)) {
    short_threads_.back_off(time);
    if (waits_) waits_->expect_lost_stacks(time);
  }
  for (Channel& channel : events_.channels()) drain(channel, batch.records);
  // A thread's last samples are read after its exit.
  for (const uint32_t tid : std::exchange(ended_threads_, {})) event_ids_.erase(tid);
  if (waits_) adapt_to_waits(time, batch.records);

  const bool wants_fast = events_.has_fast_clock() && is_sampling_ && short_threads_.are_common(time);
  if (std::exchange(is_fast_, wants_fast) != wants_fast) {
    switch_events();
  } else if (time > switch_again_at_) {
    switch_again_at_ = UINT64_MAX;
    events_.set_sampling(is_sampling_, is_fast_);
  }
}

void PerfSource::adapt_to_waits(uint64_t time, std::vector<Record>& records) {
  const uint64_t period = waits_->choose_period(time);
  if (period != wait_period_ || time > set_wait_period_again_at_) {
    set_wait_period_again_at_ =
        std::exchange(wait_period_, period) != period ? time + repeat_delay : UINT64_MAX;
    events_.follow_switches(period);
  }
  waits_->read_stacks(time, records);
}

void PerfSource::drain(Channel& channel, std::vector<Record>& records) {
  channel.ring->drain([&](std::string_view bytes) {
    tracking_was_busy_ |= channel.traffic == Traffic::tracking;
    Record& record = records.emplace_back();
    if (!events_.decoder().decode(bytes, record) || !accept(channel, record)) records.pop_back();
  });
}

bool PerfSource::accept(Channel& channel, Record& record) {
  record.time += clock_offset_;
  if (auto* lost = std::get_if<LostRecord>(&record.body)) {
    accept_loss(channel, *lost);
    return true;
  }
  // The id is 0 for an idle CPU and in another pid namespace, and -1 in the last moments of a thread.
  if (record.tid == 0 || record.tid == UINT32_MAX || record.pid == UINT32_MAX) return false;
  if (const auto* change = std::get_if<SwitchRecord>(&record.body)) {
    if (waits_) waits_->add_switch(record, *change);
  } else if (auto* sample = std::get_if<SampleRecord>(&record.body)) {
    return accept_sample(record.tid, *sample);
  } else if (const auto* fork = std::get_if<ForkRecord>(&record.body)) {
    events_.note_parent(fork->parent_tid);
    if (record.pid == record.tid) exit_statuses_.watch(record.pid);
  } else if (auto* exit = std::get_if<ExitRecord>(&record.body)) {
    exit->status = exit_statuses_.status_after_exit(record.pid, record.tid);
    events_.note_exit(record.tid);
    ended_threads_.push_back(record.tid);
    short_threads_.add_exit();
  }
  return true;
}

bool PerfSource::accept_sample(uint32_t tid, SampleRecord& sample) {
  // A thread that starts while its process is being attached can both inherit events and get its own. Only
  // the set that delivers first is used.
  if (is_attached_) {
    const auto first =
        event_ids_[tid].try_emplace({sample.cpu, sample.event, sample.period}, sample.event_id).first;
    if (first->second != sample.event_id) return false;
  }
  sampled_totals_[sample.event] += sample.period;
  if (events_.is_clock(sample.event)) {
    if (!sample.counters.empty()) sample.counted_time = sample.counters[1];
    short_threads_.add_sample(sample.period);
    ++fast_samples_.total;
    if (sample.period < events_.clock_period(false)) ++fast_samples_.amount;
  }
  return true;
}

void PerfSource::accept_loss(Channel& channel, LostRecord& lost) const {
  channel.reported_lost += lost.count;
  lost.are_samples = channel.traffic == Traffic::samples;
  lost.cpu_time = lost.count * events_.clock_period(is_fast_);
}

SampleSource::Outcome PerfSource::finish(RecordBatch& batch) {
  events_.stop();
  is_sampling_ = false;
  waits_.reset();
  read(batch);
  EventSet::Readings readings = events_.read_counters(sampled_totals_);
  for (size_t i = 0; i < readings.lost.size(); ++i) {
    // Recent kernels also count the ticks of a late timer as lost, although no sample was ever taken for
    // them.
    Channel& channel = events_.channels()[i];
    if (!channel.ring->may_hide_loss() || readings.lost[i] <= channel.reported_lost) continue;
    LostRecord lost{readings.lost[i] - channel.reported_lost};
    accept_loss(channel, lost);
    batch.records.push_back({now(), 0, 0, lost});
  }
  if (fast_samples_.amount * 20 > fast_samples_.total) readings.limits.push_back(fast_samples_);
  // A per-CPU event's time includes the CPU's idle time, so it is not reported.
  return {follows_cpus_ ? 0 : readings.cpu_time, readings.limits};
}

}  // namespace profgrind
