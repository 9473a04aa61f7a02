// Builds `space::Class::function` for functions without a linkage name, such as gcc's file-local ones. DWARF
// entries do not point to their parents, so the parents are found by descending from the unit's root.
#pragma once

#include <elfutils/libdw.h>

#include <string>
#include <vector>

#include "base/flat_map.h"

namespace profgrind {

class QualifiedNames {
 public:
  std::string name_of(Dwarf_Die function) { return name_of(function, "", 0); }
  // Outermost first, without the unit itself.
  std::vector<Dwarf_Die> ancestors(Dwarf_Die& die);

 private:
  std::string name_of(Dwarf_Die die, std::string_view member, int depth);

  FlatMap<void*, std::vector<Dwarf_Die>> children_;
};

}  // namespace profgrind
