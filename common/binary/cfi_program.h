// Guards libdw against damaged call frame instructions. libdw allocates a slot for every register up to the
// highest one that is named, and copies them for each saved state, so five bytes can cost gigabytes.
#pragma once

#include <string_view>

namespace profgrind {

// Whether libdw can safely run the instructions. `address_size` is the size of DW_CFA_set_loc's operand.
bool is_within_cfi_limits(std::string_view instructions, size_t address_size);

}  // namespace profgrind
