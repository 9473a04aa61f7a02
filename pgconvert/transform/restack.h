// Rebuilds a profile's tree of stacks. All transforms that change stacks are built on this.
#pragma once

#include <utility>

#include "model/profile.h"

namespace profgrind {

// Rebuilds the tree of stacks, callers first. `step` gets the new id of a node's parent, and the old node. It
// adds any number of nodes to the profile's stacks, and returns the new id of the old node. A row whose stack
// has become empty is dropped.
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

// Adds a copy of the location without its `count` innermost frames. Returns no_id if no frame would be left.
inline LocationId add_outer_part(Profile& profile, LocationId id, size_t count) {
  SymbolizedLocation copy = profile.symbolized[id];
  if (count == copy.frames.size()) return no_id<LocationId>;
  copy.frames.erase(copy.frames.begin(), copy.frames.begin() + static_cast<ptrdiff_t>(count));
  profile.code.locations.add(profile.code.locations[id]);
  const LocationId added = profile.symbolized.add(std::move(copy));
  if (const ImportedLocation* imported = profile.imported.find(id)) profile.imported.add(added, *imported);
  return added;
}

}  // namespace profgrind
