// Counts samples by how their stacks end.
#pragma once

#include <array>
#include <cstdint>

#include "model/profile.h"

namespace profgrind {

class SampleCounts {
 public:
  // If the profile has no `samples` value, each row counts as one sample. The rows of a base are not counted.
  void add(const Profile& profile);

  void add(StackEnd end, uint64_t count) { counts_[static_cast<size_t>(end)] += count; }
  uint64_t with(StackEnd end) const { return counts_[static_cast<size_t>(end)]; }
  uint64_t whole() const { return with(StackEnd::entry_point); }
  uint64_t unmapped() const { return with(StackEnd::unmapped); }
  uint64_t truncated() const { return recorded() - whole() - unmapped(); }
  uint64_t recorded() const;

 private:
  std::array<uint64_t, stack_end_count> counts_{};
};

// Returns false if the profile is empty, or is a recording with nothing but CPU time that no sample covers.
bool has_samples(const Profile& profile);

}  // namespace profgrind
