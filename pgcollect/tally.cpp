#include "pgcollect/tally.h"

namespace profgrind {

void Tally::add(const Profile& profile) {
  samples.add(profile);
  values.resize(profile.value_types.size());
  for (size_t i = 0; i < profile.samples.size(); ++i) {
    for (size_t value = 0; value < values.size(); ++value) values[value] += profile.values_of(i)[value];
    const Sample& sample = profile.samples[i];
    if (sample.end <= StackEnd::unmapped || profile.recording.events[sample.event].is_wait()) continue;
    StackId outermost = sample.stack;  // the one below [truncated]
    while (profile.stacks[profile.stacks[outermost].parent].parent != no_id<StackId>)
      outermost = profile.stacks[outermost].parent;
    ++early_ends[profile.module_of(profile.stacks[outermost].location)];
  }
}

}  // namespace profgrind
