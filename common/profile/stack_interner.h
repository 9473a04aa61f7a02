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
    const auto add = [&] { return stacks_.add({parent, location}); };
    if (parent != no_id<StackId>) {
      if (index_of(parent) >= first_child_.size()) first_child_.resize(stacks_.size(), no_id<StackId>);
      if (first_child_[parent] == no_id<StackId>) return first_child_[parent] = add();
      if (stacks_[first_child_[parent]].location == location) return first_child_[parent];
    }
    return find_or_make(other_children_, {parent, location}, add);
  }

 private:
  Table<StackId, StackNode>& stacks_;
  // Most nodes have one child, made right after them, which is far cheaper to find than by hashing.
  Table<StackId, StackId> first_child_;
  FlatMap<std::pair<StackId, LocationId>, StackId> other_children_;
};

}  // namespace profgrind
