// Numbers the nodes of a forest in preorder, so that each subtree is a range of numbers. It needs no
// recursion and no lists of children, only that every node has a higher id than its parent.
#pragma once

#include <cstdint>

#include "base/table.h"

namespace profgrind {

// `parent_of` returns no_id for a root. `width_of` returns how many consecutive numbers a node takes.
template <class Id, class ParentOf, class WidthOf>
class Preorder {
 public:
  // Only the nodes with a 1 in `is_wanted`, and their ancestors, get numbers.
  Preorder(Table<Id, uint32_t> is_wanted, ParentOf parent_of, WidthOf width_of)
      : slots_(std::move(is_wanted)), parent_of_(parent_of), width_of_(width_of) {
    for (uint32_t index = slots_.size(); index-- > 0;) {
      const Id id{index};
      if (slots_[id] == 0) continue;
      size_ += width_of(id);
      slots_[id] += width_of(id);
      if (const Id parent = parent_of(id); parent != no_id<Id>) {
        slots_[parent] += slots_[id] - (slots_[parent] == 0 ? 0 : 1);
      }
    }
  }

  // How many numbers there are. The caller must check that they fit in 31 bits.
  uint64_t size() const { return size_; }

  // Calls `visit(id, first, end)` for each node, parents first, with the range of its subtree. It can be
  // called only once.
  template <class Visit>
  void assign(Visit visit) {
    uint32_t next_root = 0;
    for (const Id id : slots_.ids()) {
      if (slots_[id] == 0) continue;
      uint32_t& next = parent_of_(id) == no_id<Id> ? next_root : slots_[parent_of_(id)];
      const uint32_t first = next;
      next += slots_[id] - 1;
      slots_[id] = first + width_of_(id);
      visit(id, first, next);
    }
  }

 private:
  // Before a node is visited, its slot holds 1 plus the width of its subtree, or 0 if it is not wanted. After
  // that, the slot holds the number of its next child.
  Table<Id, uint32_t> slots_;
  ParentOf parent_of_;
  WidthOf width_of_;
  uint64_t size_ = 0;
};

}  // namespace profgrind
