// Finds the functions and inlined calls that contain the given addresses, in one pass over a unit.
#pragma once

#include <span>
#include <vector>

#include "base/table.h"
#include "pgconvert/dwarf/debug_file.h"

namespace profgrind {

enum class ScopeId : uint32_t {};

struct Scope {
  Dwarf_Die die;
  ScopeId host;  // the scope that it was inlined into; no_id for a function
};

struct OutOfLineCopy {
  Dwarf_Die die;
  ElfAddress start;
};

struct ScopeTree {
  Table<ScopeId, Scope> scopes;
  std::vector<ScopeId> innermost;     // for each address; no_id where no function holds it
  std::vector<OutOfLineCopy> copies;  // of every function visited, with or without an address
};

// `addresses` is sorted. Throws Error on damage.
ScopeTree find_scopes(Dwarf_Die root, const ElfFile& file, std::span<const ElfAddress> addresses);

}  // namespace profgrind
