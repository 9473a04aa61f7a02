// Finds the rows of a table by their contents, without a second copy of those.
#pragma once

#include "base/flat_map.h"
#include "base/table.h"

namespace profgrind {

template <class Id>
class IdSet {
 public:
  // The id of the row with this hash for which `is_it` holds, or else the one that `add` gives.
  template <class IsIt, class Add>
  Id find_or_add(uint64_t hash, IsIt is_it, Add add) {
    for (;; ++hash) {
      const auto found = ids_.find(hash);
      if (found == ids_.end()) return ids_[hash] = add();
      if (is_it(found->second)) return found->second;
    }
  }

 private:
  FlatMap<uint64_t, Id> ids_;
};

}  // namespace profgrind
