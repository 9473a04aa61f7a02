// Names the functions that clang makes of OpenMP regions. Before clang 17, their names are just
// `.omp_outlined.` and a number, and nothing links them to the function that contains the region.
#pragma once

#include <optional>
#include <string>

#include "pgconvert/dwarf/qualified_names.h"

namespace profgrind {

// Such as `solve::{omp_outlined:42}`, with the region's line. Returns nothing for other functions.
std::optional<std::string> name_of_outlined_region(Dwarf_Die function, QualifiedNames& names);

}  // namespace profgrind
