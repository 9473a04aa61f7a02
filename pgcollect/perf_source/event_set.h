// The perf events on the profiled threads. Each thread has, on each CPU, one for each thing that is recorded.
#pragma once

#include <linux/perf_event.h>

#include <vector>

#include "cli/console.h"
#include "perf/record_decoder.h"
#include "pgcollect/perf_source/event_choice.h"
#include "pgcollect/perf_source/event_descriptors.h"
#include "pgcollect/perf_source/ring_set.h"

namespace profgrind {

class EventSet {
 public:
  // Opens the events on a command that has yet to exec, or on all threads of running processes. Throws
  // Error, with the remedy, if the kernel refuses.
  EventSet(const CollectOptions& options, const std::vector<uint32_t>& pids, bool samples_from_exec,
           const Console& console);

  std::vector<Event> events() const;
  bool includes_kernel() const;
  // 0 if all events have fixed periods.
  uint64_t frequency() const;
  uint32_t stack_window() const { return rings_.plan.stack_window; }
  std::vector<Channel>& channels() { return rings_.channels; }
  RecordDecoder& decoder() { return decoder_; }

  // For running processes. Switches are then followed to the end: a wait can outlast a pause.
  void follow_switches();
  void set_sampling(bool is_on);
  void stop();
  // Sets the CPU time and the kernel's losses.
  void read_totals(Totals& totals);
  // After that: how often each event happened, sampled or not. 0 for clocks and hardware counters.
  const std::vector<uint64_t>& exact_counts() const { return exact_counts_; }

 private:
  // What is opened on each thread.
  struct Source {
    size_t channel;
    size_t event;  // for a channel of samples
    std::optional<size_t> layout = std::nullopt;
    bool is_missing = false;  // this kind of core has no such counter
  };

  void attach_threads(uint32_t pid);
  bool add_thread(uint32_t pid, uint32_t tid);
  FileDescriptor open_source(const Source& source, uint32_t tid);
  [[noreturn]] void fail(const Source& source, uint32_t pid, int error_number) const;
  perf_event_attr attributes(const Source& source) const;
  void check_counters(uint32_t pid) const;
  bool is_timed(const Source& source) const;
  void control(unsigned long request, const std::function<bool(const Source&)>& is_chosen);

  const CollectOptions& options_;
  const Console& console_;
  bool samples_from_exec_;
  uint64_t frequency_;
  Processors processors_ = Processors::of_this_machine();
  std::vector<SampledEvent> events_;
  EventShelf shelf_;
  RingSet rings_;
  std::vector<Source> sources_;
  RecordDecoder decoder_;
  std::vector<uint64_t> exact_counts_;
  bool has_lost_count_ = true;  // since Linux 6.0
  bool has_build_ids_ = true;   // since Linux 5.12
};

}  // namespace profgrind
