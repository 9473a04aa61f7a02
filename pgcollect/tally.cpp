#include "pgcollect/tally.h"

namespace profgrind {

void Tally::add(const Profile& profile) {
  for (const Sample& sample : profile.samples) {
    if (sample.end <= StackEnd::unmapped || profile.recording.events[sample.event].is_wait()) continue;
    StackId outermost = sample.stack;  // the one below [truncated]
    while (profile.stacks[profile.stacks[outermost].parent].parent != no_id<StackId>) {
      outermost = profile.stacks[outermost].parent;
    }
    ++early_ends[profile.module_of(profile.stacks[outermost].location)];
  }
}

}  // namespace profgrind
