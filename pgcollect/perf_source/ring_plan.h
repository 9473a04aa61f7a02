// Chooses the size of each CPU's ring buffers, which are locked memory, and how much stack a sample copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "pgcollect/perf_source/event_choice.h"

namespace profgrind {

struct RingPlan {
  size_t sample_ring = 0;
  size_t tracking_ring = 0;
  uint32_t stack_window = 0;
  bool window_is_fixed = false;

  static RingPlan ideal(const CollectOptions& options, std::span<const SampledEvent> events,
                        size_t cpu_count);
  // A sample occupies its whole stack window (the size of the stack copy) in the ring, even if the stack is
  // smaller.
  static size_t record_size(uint32_t stack_window);
  // The next plan to try when the kernel will not lock this much.
  std::optional<RingPlan> smaller() const;
};

}  // namespace profgrind
