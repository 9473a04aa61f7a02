#include "capture/cpu_time_balance.h"

#include <algorithm>

#include "base/rounding.h"

namespace profgrind {
namespace {

uint64_t excess(uint64_t value, uint64_t limit) {
  return value - std::min(value, limit);
}

}  // namespace

uint64_t CpuTimeBalance::add_sample(uint32_t tid, const SampleRecord& sample) {
  sampled_time_ += sample.period;
  if (sample.in_kernel) sampled_kernel_time_ += sample.period;
  if (samples_kernel_ || sample.counted_time == 0) return 0;
  ThreadCounters& thread = threads_[tid];
  Counter& counter =
      thread.by_event_id.try_emplace(sample.event_id, Counter{0, thread.losses_at_start}).first->second;
  counter.covered += sample.period;
  if (std::exchange(counter.losses, losses_) != losses_) {
    // Samples have been lost since the last reading, so a gap in the count need not be time in the kernel.
    counter.covered = sample.counted_time;
    return 0;
  }
  // Only whole periods count, since every sample comes a little late.
  const uint64_t missed = (excess(sample.counted_time, counter.covered) + sample.period / 8) / sample.period;
  counter.covered += missed * sample.period;
  kernel_time_ += missed * sample.period;
  return missed * sample.period;
}

void CpuTimeBalance::add_loss(uint64_t cpu_time) {
  lost_time_ += cpu_time;
  ++losses_;
}

void CpuTimeBalance::start_thread(uint32_t tid) {
  if (!samples_kernel_) threads_[tid] = {losses_, {}};
}

void CpuTimeBalance::add_measurement(uint64_t time, CpuTimeRecord measured) {
  measured_system_time_ = measured.system;
  measurements_.push_back({time, excess(measured.total, sampled_time_ + kernel_time_), lost_time_});
}

std::vector<CpuTimeBalance::Gap> CpuTimeBalance::gaps() const {
  // Time that was uncovered at one measurement may have been covered by a later sample.
  std::vector<Measurement> lasting = measurements_;
  for (size_t i = lasting.size(); i-- > 1;) {
    lasting[i - 1].uncovered = std::min(lasting[i - 1].uncovered, lasting[i].uncovered);
  }
  // A loss is reported after it has happened, so each report explains the latest gaps before it.
  std::vector<Gap> gaps;
  uint64_t unplaced_loss = 0;
  uint64_t remainder = 0;
  for (size_t i = lasting.size(); i-- > 0;) {
    const Measurement previous = i == 0 ? Measurement{0, 0, 0} : lasting[i - 1];
    const TimeRange span{previous.time, std::max(lasting[i].time, previous.time + 1)};
    const uint64_t amount = lasting[i].uncovered - previous.uncovered;
    unplaced_loss += lasting[i].lost - previous.lost;
    const uint64_t lost = std::min(amount, unplaced_loss);
    unplaced_loss -= lost;
    remainder += amount - lost;
    if (lost != 0) gaps.push_back({PseudoFrame::lost, lost, span});
    if (amount != lost) gaps.push_back({PseudoFrame::unsampled, amount - lost, span});
  }

  // The kernel's accounting says how much of the remainder was system time, but not when.
  const uint64_t system_time =
      std::min(excess(measured_system_time_, sampled_kernel_time_ + kernel_time_), remainder);
  CarryingRounder rounder;
  for (size_t i = 0, count = gaps.size(); i < count; ++i) {
    if (gaps[i].cause != PseudoFrame::unsampled) continue;
    const auto share = static_cast<long double>(gaps[i].amount) * system_time / remainder;
    const uint64_t amount = std::min(static_cast<uint64_t>(rounder.round(share)), gaps[i].amount);
    gaps[i].amount -= amount;
    gaps.push_back({PseudoFrame::kernel, amount, gaps[i].span});
  }
  std::erase_if(gaps, [](const Gap& gap) { return gap.amount == 0; });
  return gaps;
}

}  // namespace profgrind
