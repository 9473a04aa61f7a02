#include "pgcollect/perf_source/perf_source.h"

#include "capture/batch_interval.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"

namespace profgrind {

PerfSource::PerfSource(const CollectOptions& options, const std::vector<uint32_t>& pids,
                       bool samples_from_exec)
    : is_attached_(!options.pids.empty()),
      exec_starts_sampling_(!is_attached_ && samples_from_exec),
      start_time_(now()),
      clock_offset_(time_namespace_offset()),
      events_(options, pids, exec_starts_sampling_),
      short_threads_(events_.clock_period(false), start_time_),
      sampled_totals_(most_events) {
  RecordingInfo info;
  events_.describe(info);
  const std::optional<uint8_t> wait = info.find_event(ValueRole::wait_time);
  if (!is_attached_ || !wait) return;
  const uint64_t time = now();
  events_.follow_switches();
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
  // A thread that is being created right now copies the old state, so the switch is repeated a little later.
  switch_again_at_ = now() + 20 * millisecond;
}

bool PerfSource::wait(int descriptor, uint64_t timeout) {
  // Every tracking record wakes the reader, so that files are opened in time. They come in bursts, and the
  // rest of a burst can wait a moment.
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
  poll(polled_.data(), polled_.size(), static_cast<int>(std::min(interval, timeout / millisecond + 1)));
  return polled_.back().revents != 0;
}

void PerfSource::read(RecordBatch& batch) {
  // A record that is still being written may have an earlier time than this, but whatever it causes has a
  // later one. The margin is for clocks that differ a little between CPUs.
  const uint64_t time = now();
  batch.complete_before = time - millisecond;
  for (Record& record : std::exchange(initial_records_, {})) batch.records.push_back(std::move(record));
  for (Channel& channel : events_.channels()) drain(channel, batch.records);

  const bool wants_fast = events_.has_fast_clock() && is_sampling_ && short_threads_.are_common(time);
  if (std::exchange(is_fast_, wants_fast) != wants_fast) {
    switch_events();
  } else if (time > switch_again_at_) {
    switch_again_at_ = UINT64_MAX;
    events_.set_sampling(is_sampling_, is_fast_);
  }
}

void PerfSource::drain(Channel& channel, std::vector<Record>& records) {
  if (channel.traffic == Traffic::samples && channel.ring->is_more_than_half_full())
    short_threads_.back_off(now());
  channel.ring->drain([&](std::string_view bytes) {
    tracking_was_busy_ |= channel.traffic == Traffic::tracking;
    Record& record = records.emplace_back();
    if (!events_.decoder().decode(bytes, record)) return records.pop_back();
    record.time += clock_offset_;
    if (auto* sample = std::get_if<SampleRecord>(&record.body)) {
      if (!accept_sample(record.tid, *sample)) records.pop_back();
    } else if (auto* lost = std::get_if<LostRecord>(&record.body)) {
      accept_loss(channel, *lost);
    } else if (const auto* fork = std::get_if<ForkRecord>(&record.body)) {
      events_.note_parent(fork->parent_tid);
    } else if (std::holds_alternative<ExitRecord>(record.body)) {
      events_.note_exit(record.tid);
      event_ids_.erase(record.tid);
      short_threads_.add_exit();
    }
  });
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
  return {readings.cpu_time, readings.limits};
}

}  // namespace profgrind
