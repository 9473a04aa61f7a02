// A hash index that finds the rows of a table by their contents, without copying the contents.
#pragma once

#include "base/flat_map.h"
#include "base/table.h"

namespace profgrind {

template <class Id>
class IdSet {
 public:
  // Returns the id of the row that has this hash and satisfies `matches`. If there is none, calls `add`.
  template <class Matches, class Add>
  Id find_or_add(uint64_t hash, Matches matches, Add add) {
    for (;; ++hash) {
      const auto found = ids_.find(hash);
      if (found == ids_.end()) return ids_[hash] = add();
      if (matches(found->second)) return found->second;
    }
  }

 private:
  FlatMap<uint64_t, Id> ids_;
};

}  // namespace profgrind
