// Finds the compilation units that hold some addresses, without reading the others.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "pgconvert/dwarf/debug_file.h"

namespace profgrind {

// Maps each unit's offset to the indexes of the addresses that it contains. `addresses` must be sorted.
using AddressesByUnit = std::map<Dwarf_Off, std::vector<size_t>>;

// Sets `problem` if damage hides some of the units.
AddressesByUnit find_units(const DebugFile& file, std::span<const ElfAddress> addresses,
                           std::string& problem);

// Throws Error on damage.
Dwarf_Die unit_root(const DebugFile& file, Dwarf_Off unit);

}  // namespace profgrind
