#include "pgcollect/perf_source/ring_plan.h"

#include <unistd.h>

#include <algorithm>
#include <bit>

namespace profgrind {
namespace {

constexpr size_t kibibyte = 1024;
constexpr size_t granted_ring = 512 * kibibyte;  // what every user may lock for each CPU, by default
constexpr size_t largest_ring = 32 * kibibyte * kibibyte;
constexpr size_t largest_total = 256 * kibibyte * kibibyte;
const size_t smallest_ring = std::max(16 * kibibyte, static_cast<size_t>(getpagesize()));

// Enough for the innermost frames, which the kernel's chain skips if they keep no frame pointer.
constexpr uint32_t frame_pointer_window = 512;

}  // namespace

size_t RingPlan::record_size(uint32_t stack_window) {
  return std::min(stack_window + kibibyte, 64 * kibibyte);
}

RingPlan RingPlan::ideal(const CollectOptions& options, std::span<const SampledEvent> events,
                         size_t cpu_count) {
  const uint32_t window = options.stack_size.value_or(
      options.unwind == UnwindMethod::frame_pointers ? frame_pointer_window : largest_stack_window);
  // A ring should not fill up if the reader cannot run for 60 ms. The rate of events other than clocks is
  // unknown, so those get the largest ring.
  const size_t wanted =
      std::ranges::all_of(events, &SampledEvent::is_clock)
          ? std::bit_ceil(record_size(window) * options.frequency * events.size() * 60 / 1000)
          : largest_ring;
  const size_t affordable = std::min(largest_ring, std::bit_floor(largest_total / cpu_count));
  return {std::max(std::min(wanted, affordable), granted_ring), 256 * kibibyte, window,
          options.stack_size.has_value()};
}

std::optional<RingPlan> RingPlan::smaller() const {
  RingPlan plan = *this;
  if (sample_ring <= granted_ring && tracking_ring > smallest_ring) {
    plan.tracking_ring /= 2;
    return plan;
  }
  plan.sample_ring /= 2;
  if (sample_ring <= granted_ring) plan.tracking_ring = std::max(smallest_ring, plan.sample_ring / 2);
  if (!window_is_fixed) {
    plan.stack_window = std::min(stack_window, static_cast<uint32_t>(plan.sample_ring / 8));
  }
  if (plan.sample_ring < std::max(smallest_ring, 2 * size_t{plan.stack_window})) return std::nullopt;
  return plan;
}

}  // namespace profgrind
