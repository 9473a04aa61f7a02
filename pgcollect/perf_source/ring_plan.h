// How much locked memory each CPU gets, and how much stack a sample may then take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "pgcollect/options.h"

namespace profgrind {

struct RingPlan {
  size_t sample_ring = 0;
  size_t tracking_ring = 0;
  uint32_t stack_window = 0;
  bool window_is_fixed = false;

  static RingPlan ideal(const CollectOptions& options, size_t cpu_count);
  // The next plan to try when the kernel will not lock this much.
  std::optional<RingPlan> smaller() const;
};

}  // namespace profgrind
