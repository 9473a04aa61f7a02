#include "pgcollect/ring_reader.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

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

void prefer_prompt_wakeups() {
  // Among hundreds of busy threads, the fair scheduler lets even the most favoured one wait for half a
  // second.
  if (const sched_param lowest{1}; sched_setscheduler(0, SCHED_FIFO, &lowest) == 0) return;
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), -10);
  // Since Linux 6.12, anyone may ask for a short time slice, and with it be run sooner.
  struct {
    uint32_t size = 48, policy = SCHED_OTHER;
    uint64_t flags = 0;
    int32_t nice = getpriority(PRIO_PROCESS, static_cast<id_t>(gettid()));
    uint32_t priority = 0;
    uint64_t slice = millisecond / 5, deadline = 0, period = 0;
  } attributes;
  if (sched_getscheduler(0) == SCHED_OTHER) syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace profgrind
