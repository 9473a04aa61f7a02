// Opens and controls the perf events on the profiled threads. Each thread has one perf event for each CPU and
// each kind of data that is recorded. A ProcessGroup has one such set for all of its threads.
#pragma once

#include <linux/perf_event.h>

#include <map>
#include <span>
#include <vector>

#include "perf/record_decoder.h"
#include "pgcollect/perf_source/event_choice.h"
#include "pgcollect/perf_source/event_descriptors.h"
#include "pgcollect/perf_source/ring_set.h"
#include "pgcollect/target/process_group.h"

namespace profgrind {

class EventSet {
 public:
  struct Readings {
    uint64_t cpu_time = 0;
    std::vector<uint64_t> lost;  // for each channel
    std::vector<Limit> limits;
  };

  // Opens the events on `group`, or if that is null, on a command that has yet to exec or on all threads of
  // running processes. Throws Error, with advice for the user, if the kernel refuses.
  EventSet(const CollectOptions& options, const std::vector<uint32_t>& pids, const ProcessGroup* group,
           bool samples_from_exec);

  void describe(RecordingInfo& info) const;
  std::vector<Channel>& channels() { return rings_.channels; }
  RecordDecoder& decoder() { return decoder_; }
  bool is_clock(uint8_t event) const { return events_[event].is_clock(); }
  // The fast clock is a second clock event with a shorter period. It replaces the ordinary clock while
  // short-lived threads are common.
  bool has_fast_clock() const { return fast_clock_factor_ > 1; }
  uint64_t clock_period(bool is_fast) const;

  // Records context switches until the recording ends, since a wait can outlast a pause. One switch in every
  // `period` gets a sample.
  void follow_switches(uint64_t period);
  bool has_sparse_waits() const { return has_sparse_waits_; }
  void set_sampling(bool is_on, bool is_fast);
  void stop();
  // `sampled_totals` has the sum of the periods of each event's samples.
  Readings read_counters(std::span<const uint64_t> sampled_totals);

  // Call these when a thread has created another thread, and when a thread ends.
  void note_parent(uint32_t tid);
  void note_exit(uint32_t tid) { swap_guards_.erase(tid); }

 private:
  // One of the perf events that each thread gets.
  struct Slot {
    size_t channel;
    size_t event;  // the event's index, if the channel carries samples
    bool is_fast_clock = false;
    uint64_t wait_period = 1;
    std::optional<size_t> layout = std::nullopt;
    bool is_missing = false;  // this core type has no such counter
  };
  enum class Attach { done, thread_is_gone };

  uint64_t choose_fast_clock_factor(const std::vector<uint32_t>& pids) const;
  Attach attach_threads(uint32_t pid);
  Attach attach_thread(uint32_t pid, uint32_t tid);
  FileDescriptor open_slot(const Slot& slot, uint32_t tid);
  [[noreturn]] void fail(const Slot& slot, uint32_t pid, int error_number) const;
  perf_event_attr attributes(const Slot& slot) const;
  void check_counters(uint32_t pid);
  bool is_periodic(const Slot& slot) const;
  void control(unsigned long request, const std::function<bool(const Slot&)>& is_chosen);

  const CollectOptions& options_;
  const ProcessGroup* group_;
  bool samples_from_exec_;
  bool has_sparse_waits_;
  bool wants_kernel_functions_;
  std::vector<Limit> limits_;
  uint64_t frequency_;
  Processors processors_ = Processors::of_this_machine();
  std::vector<SampledEvent> events_;
  EventDescriptors descriptors_;
  RingSet rings_;
  uint64_t fast_clock_factor_;
  std::vector<Slot> slots_;
  RecordDecoder decoder_;
  std::map<uint32_t, FileDescriptor> swap_guards_;
  // These features are turned off if the kernel refuses them.
  bool samples_kernel_;
  bool reads_counts_;           // since Linux 6.12
  bool has_lost_count_ = true;  // since Linux 6.0
  bool has_build_ids_ = true;   // since Linux 5.12
};

}  // namespace profgrind
