#include "pgcollect/perf_source/ring_reader.h"

#include "base/clock.h"

namespace profgrind {

RingReader::RingReader(EventSet& events, uint64_t start_time)
    : events_(events), recorded_(events.events()), start_time_(start_time) {}

void RingReader::add(std::vector<Record> records) {
  for (Record& record : records) files_.attach_file(records_.emplace_back(std::move(record)));
}

bool RingReader::wait(int other, uint64_t patience) {
  // Every tracking record wakes the reader, so that files are opened in time. They come in bursts, and the
  // rest of a burst can wait a moment.
  const bool pause_tracking = std::exchange(tracking_was_busy_, false);
  polled_.clear();
  for (const Channel& channel : events_.channels()) {
    if (!pause_tracking || channel.traffic != Traffic::tracking) {
      polled_.push_back({channel.owner.get(), POLLIN, 0});
    }
  }
  polled_.push_back({other, POLLIN, 0});
  const auto interval = static_cast<uint64_t>(pause_tracking ? 4 : batch_interval(start_time_, true).count());
  poll(polled_.data(), polled_.size(), static_cast<int>(std::min(interval, patience / millisecond + 1)));
  return polled_.back().revents != 0;
}

Delivery RingReader::read() {
  // A record that is still being written may have an earlier time than this, but whatever it causes has a
  // later one. The margin is for clocks that differ a little between CPUs.
  const uint64_t time = now();
  totals_.lost_samples = totals_.lost_events = 0;
  for (Channel& channel : events_.channels()) {
    drain(channel);
    channel.lost_in(totals_) += channel.reported_lost;
  }
  totals_.duration = time - start_time_;
  return {std::exchange(records_, {}), time - millisecond, totals_};
}

Delivery RingReader::read_last() {
  events_.stop();
  Delivery delivery = read();
  events_.read_totals(delivery.totals);
  delivery.complete_before = UINT64_MAX;
  delivery.is_last = true;
  return delivery;
}

void RingReader::drain(Channel& channel) {
  channel.ring->drain([&](std::string_view bytes) {
    tracking_was_busy_ |= channel.traffic == Traffic::tracking;
    Record& record = records_.emplace_back();
    if (!events_.decoder().decode(bytes, record)) return records_.pop_back();
    if (const auto* lost = std::get_if<LostRecord>(&record.body)) channel.reported_lost += lost->count;
    if (const auto* sample = std::get_if<SampleRecord>(&record.body)) {
      sample_count_ += recorded_[sample->event].is_wait() ? 0U : 1U;
    }
    files_.attach_file(record);
  });
}

}  // namespace profgrind
