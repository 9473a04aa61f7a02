// Adds stacks to a tree so that each distinct one is stored once.
#pragma once

#include <utility>

#include "base/flat_map.h"
#include "profile/profile.h"

namespace profgrind {

// A `Node` is its parent's id and the member `label`.
template <class Id, class Node, auto label>
class TreeInterner {
 public:
  using Label = std::remove_cvref_t<decltype(Node().*label)>;

  // Knows only the nodes that it adds itself.
  explicit TreeInterner(Table<Id, Node>& nodes) : nodes_(nodes) {}

  Id push(Id parent, Label child) {
    const auto add = [&] { return nodes_.add({parent, child}); };
    if (parent != no_id<Id>) {
      if (index_of(parent) >= first_child_.size()) first_child_.resize(2 * nodes_.size(), no_id<Id>);
      if (first_child_[parent] == no_id<Id>) return first_child_[parent] = add();
      if (nodes_[first_child_[parent]].*label == child) return first_child_[parent];
    }
    return find_or_make(other_children_, {parent, child}, add);
  }

 private:
  Table<Id, Node>& nodes_;
  // Most nodes have one child, made right after them, which is far cheaper to find than by hashing.
  Table<Id, Id> first_child_;
  FlatMap<std::pair<Id, Label>, Id> other_children_;
};

using StackInterner = TreeInterner<StackId, StackNode, &StackNode::location>;

}  // namespace profgrind
