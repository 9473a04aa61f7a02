#include "pgcollect/ring_reader.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf/record_decoder.h"

namespace profgrind {

RingReader::RingReader(EventSet& events, uint64_t start_time)
    : events_(events), start_time_(start_time), polled_event_(events.channels().size()) {}

void RingReader::add(std::vector<Record> records) {
  for (Record& record : records) files_.attach_file(records_.emplace_back(std::move(record)));
}

bool RingReader::wait(int other) {
  // Every tracking record wakes the reader, so that files are opened in time. They come in bursts, and the
  // rest of a burst can wait a moment.
  const bool pause_tracking = std::exchange(tracking_was_busy_, false);
  const std::vector<Channel>& channels = events_.channels();
  polled_.clear();
  for (size_t i = 0; i < channels.size(); ++i) {
    const bool is_polled =
        polled_event_[i] < channels[i].events.size() && !(pause_tracking && channels[i].is_tracking);
    polled_.push_back({is_polled ? channels[i].events[polled_event_[i]].get() : -1, POLLIN, 0});
  }
  polled_.push_back({other, POLLIN, 0});
  poll(polled_.data(), polled_.size(),
       pause_tracking ? 4 : static_cast<int>(batch_interval(start_time_).count()));

  for (size_t i = 0; i < channels.size(); ++i) {
    if ((polled_[i].revents & POLLHUP) != 0) ++polled_event_[i];
  }
  return polled_.back().revents != 0;
}

bool RingReader::all_ended() const {
  return polled_event_.back() == events_.channels().back().events.size();
}

Delivery RingReader::read() {
  // A record that is still being written may have an earlier time than this, but whatever it causes has a
  // later one. The margin is for clocks that differ a little between CPUs.
  const uint64_t time = now();
  totals_.lost_samples = totals_.lost_events = 0;
  for (Channel& channel : events_.channels()) {
    drain(channel);
    (channel.is_tracking ? totals_.lost_events : totals_.lost_samples) += channel.reported_lost;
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
    tracking_was_busy_ |= channel.is_tracking;
    std::optional<Record> record = decode_record(bytes);
    if (!record) return;
    if (const auto* lost = std::get_if<LostRecord>(&record->body)) {
      channel.reported_lost += lost->count;
    } else {
      files_.attach_file(records_.emplace_back(std::move(*record)));
    }
  });
}

void prefer_prompt_wakeups() {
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
