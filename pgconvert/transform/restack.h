// The step that all changes to stacks share.
#pragma once

#include <utility>

#include "model/profile.h"

namespace profgrind {

// Builds the stack tree anew, callers first. `step` gets the new id of a node's parent and the old
// node; it adds what it likes to `profile.code.stacks`, and gives the node's new id. Samples whose
// stacks have become empty are dropped.
template <class Step>
void restack(Profile& profile, Step step) {
  const Table<StackId, StackNode> old = std::exchange(profile.code.stacks, {});
  profile.code.stacks.reserve(old.size());
  Table<StackId, StackId> moved;
  moved.reserve(old.size());
  for (const StackId id : old.ids()) {
    moved.add(step(old[id].parent == no_id<StackId> ? no_id<StackId> : moved[old[id].parent], old[id]));
  }
  profile.keep_rows([&](Row& sample, std::span<int64_t>) {
    sample.stack = moved[sample.stack];
    return sample.stack != no_id<StackId>;
  });
}

inline void set_frames(Location& location, Frames frames) {
  location.is_as_given &= frames == location.frames;
  location.frames = std::move(frames);
}

// A copy of the location without its `count` innermost frames; no_id if none is left.
inline LocationId add_outer_part(Profile& profile, LocationId id, size_t count) {
  Location copy = profile.code.locations[id];
  if (count == copy.frames.size()) return no_id<LocationId>;
  set_frames(copy, {copy.frames.begin() + static_cast<ptrdiff_t>(count), copy.frames.end()});
  return profile.code.locations.add(std::move(copy));
}

}  // namespace profgrind
