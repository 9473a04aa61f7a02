#include "model/sample_counts.h"

#include <numeric>

namespace profgrind {

void SampleCounts::add(const Profile& profile) {
  const std::optional<size_t> count = profile.find_value(ValueRole::sample_count);
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    if (profile.rows[i].is_base) continue;
    add(profile.rows[i].end, count ? static_cast<uint64_t>(std::abs(profile.values_of(i)[*count])) : 1);
  }
}

uint64_t SampleCounts::recorded() const {
  return std::accumulate(counts_.begin(), counts_.end(), uint64_t{0});
}

bool has_samples(const Profile& profile) {
  return std::ranges::any_of(profile.rows, [&](const Row& row) {
    const StackNode& leaf = profile.code.stacks[row.stack];
    return profile.info.format != FileFormat::pgdata || leaf.parent != no_id<StackId> ||
           profile.code.pseudo_frame_of(leaf.location) == PseudoFrame::none;
  });
}

}  // namespace profgrind
