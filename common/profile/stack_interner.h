// Adds stacks to a profile so that each distinct one is stored once.
#pragma once

#include <utility>

#include "base/flat_map.h"
#include "profile/profile.h"

namespace profgrind {

class StackInterner {
 public:
  // Knows only the nodes that it adds itself.
  explicit StackInterner(Table<StackId, StackNode>& stacks) : stacks_(stacks) {}

  StackId push(StackId parent, LocationId location) {
    return find_or_make(children_, {parent, location}, [&] { return stacks_.add({parent, location}); });
  }

 private:
  Table<StackId, StackNode>& stacks_;
  FlatMap<std::pair<StackId, LocationId>, StackId> children_;
};

}  // namespace profgrind
