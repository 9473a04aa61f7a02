// The open perf events and their rings. Each CPU has two: one for samples, and one that tracks mappings,
// forks and execs, so that a flood of samples can never push those out.
#pragma once

#include <linux/perf_event.h>

#include <memory>
#include <vector>

#include "base/console.h"
#include "base/file.h"
#include "pgcollect/event_choice.h"
#include "pgcollect/ring.h"
#include "pgcollect/ring_plan.h"

namespace profgrind {

// A ring, and the events of all attached threads that write into it.
struct Channel {
  bool is_tracking = false;
  SampledEvent::OnCpu source{};
  std::vector<FileDescriptor> events;
  std::unique_ptr<Ring> ring;
  uint64_t reported_lost = 0;  // by records in the ring
};

class EventSet {
 public:
  // Opens the events on a command that has yet to exec, or on all threads of running processes. Throws
  // Error, with the remedy, if the kernel refuses.
  EventSet(const CollectOptions& options, const std::vector<uint32_t>& pids, const Console& console);

  const SampledEvent& event() const { return event_; }
  uint64_t frequency() const { return frequency_; }
  uint32_t stack_window() const { return plan_.stack_window; }
  std::vector<Channel>& channels() { return channels_; }

  // Not needed for a command, whose sampling starts with its exec.
  void start_sampling();
  void stop();
  // Sets the CPU time and the kernel's losses.
  void read_totals(Totals& totals) const;

 private:
  enum class Outcome { opened, thread_gone, no_memory, refused };

  void attach_threads(const std::vector<uint32_t>& pids);
  bool add_thread(uint32_t pid, uint32_t tid);
  Outcome open_first_thread(uint32_t tid);
  Outcome open_events(uint32_t tid);
  perf_event_attr attributes(const Channel& channel) const;

  const CollectOptions& options_;
  uint64_t frequency_;
  SampledEvent event_;
  RingPlan plan_;
  std::vector<Channel> channels_;
  int refusal_ = 0;
  bool has_lost_count_ = true;  // since Linux 6.0
  bool has_build_ids_ = true;   // since Linux 5.12
};

}  // namespace profgrind
