#include "model/sample_aggregator.h"

#include "base/error.h"
#include "model/jit_names.h"

namespace profgrind {
namespace {

// The part of a span's weight that lies before `time`. Adjacent ranges therefore add up to the whole.
int64_t weight_before(const Sample& span, uint64_t time) {
  const uint64_t part = std::min(time - std::min(time, span.time), span.length);
  return static_cast<int64_t>(static_cast<__int128>(span.weight) * part / span.length);
}

uint64_t end_of(const Sample& sample) {
  return sample.time + std::min(std::max<uint64_t>(sample.length, 1), UINT64_MAX - sample.time);
}

TimeRange range_of(const Timeline& timeline, uint64_t duration, std::optional<TimeRange> chosen) {
  uint64_t end = std::max<uint64_t>(duration, 1);
  for (const TimedSample& timed : timeline.samples) end = std::max(end, end_of(timed.sample));
  if (!chosen) return {0, end};
  return {chosen->start, std::clamp(end, chosen->start + 1, chosen->end)};
}

}  // namespace

SampleAggregator::Totals& SampleAggregator::totals() {
  if (!totals_) {
    const SampleValues values(recording_.info.events);
    totals_.emplace(Totals{values, RowSums(values.types().size())}).sums.reserve(expected_rows_);
  }
  return *totals_;
}

bool SampleAggregator::has_generated_code() {
  const Table<ModuleId, Module>& modules = recording_.code.modules;
  for (; checked_modules_ < modules.size(); ++checked_modules_) {
    has_generated_code_ |= modules[ModuleId{checked_modules_}].kind == ModuleKind::anonymous;
  }
  return has_generated_code_;
}

void SampleAggregator::add(const Sample& sample) {
  if (sample.weight < 0 || __builtin_add_overflow(total_weight_, sample.weight, &total_weight_)) {
    throw Error("a period is out of range");
  }
  totals();
  if (!sample.is_span()) ++sample_count_;
  if (has_generated_code()) return held_.push_back(sample);
  add_to_row(sample);
}

void SampleAggregator::add_to_row(Sample sample) {
  if (range_ && sample.is_span()) {
    sample.weight = weight_before(sample, range_->end) - weight_before(sample, range_->start);
    if (sample.weight == 0) return;
    const uint64_t end = std::min(end_of(sample), range_->end);
    sample.time = std::max(sample.time, range_->start);
    sample.length = end - sample.time;
  } else if (range_ && !range_->contains(sample.time)) {
    return;
  }
  auto& [values, sums] = totals();
  const uint32_t row = sums.index_for({sample.stack, sample.thread, sample.end});
  values.add(sample, sums.values_of(row));
  if (timeline_) timeline_->samples.push_back({sample, row});
}

Profile SampleAggregator::finish() {
  auto& [values, sums] = totals();
  if (has_generated_code()) name_generated_code(recording_, held_);
  for (const Sample& sample : std::exchange(held_, {})) add_to_row(sample);

  Profile profile;
  if (timeline_ && recording_.info.has_times) {
    timeline_->range = range_of(*timeline_, recording_.stats.duration, range_);
    profile.timeline = std::move(timeline_);
  } else {
    sums.sort_by_stack();
  }
  profile.info = std::move(recording_.info);
  profile.stats = std::move(recording_.stats);
  profile.code = std::move(recording_.code);
  profile.processes = std::move(recording_.processes);
  profile.threads = std::move(recording_.threads);
  profile.value_types = values.types();
  profile.default_value = profile.info.default_event;
  profile.rows = std::move(sums.rows);
  profile.values = std::move(sums.values);
  return profile;
}

}  // namespace profgrind
