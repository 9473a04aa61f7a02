// Adds stacks to a tree so that each distinct one is stored once.
#pragma once

#include <utility>

#include "base/flat_map.h"
#include "model/code_tables.h"

namespace profgrind {

// A `Node` is an aggregate of its parent's id and the member that `label` points to.
template <class Id, class Node, auto label>
class TreeInterner {
 public:
  using Label = std::remove_cvref_t<decltype(Node().*label)>;

  // Nodes that are already in the table, but were not added through this class, may be duplicated.
  explicit TreeInterner(Table<Id, Node>& nodes) : nodes_(nodes) {}

  Id push(Id parent, Label child) {
    // Most nodes have one child, added right after them. Checking the next node is far cheaper than a hash
    // lookup.
    const Id next{index_of(parent) + 1};
    if (index_of(next) == nodes_.size()) return nodes_.add({parent, child});
    if (nodes_[next].parent == parent && nodes_[next].*label == child) return next;
    return find_or_make(later_children_, {parent, child}, [&] { return nodes_.add({parent, child}); });
  }

  // Empties the table, and returns the nodes that it had.
  Table<Id, Node> take_nodes() {
    later_children_.clear();
    return std::exchange(nodes_, {});
  }

 private:
  Table<Id, Node>& nodes_;
  FlatMap<std::pair<Id, Label>, Id> later_children_;
};

using StackInterner = TreeInterner<StackId, StackNode, &StackNode::location>;

}  // namespace profgrind
