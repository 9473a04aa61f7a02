// Builds `space::Class::function` for the functions that have no linkage name: gcc gives none to those that
// are local to their file. DWARF entries do not point to their parents, so these are found from the top.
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
