// Guards libdw against damaged call frame instructions. It makes room for every register up to the one that
// an instruction names, and copies all that for each saved state, so five bytes can cost it gigabytes.
#pragma once

#include <string_view>

namespace profgrind {

// `address_size` is that of the operand of DW_CFA_set_loc.
bool is_modest_program(std::string_view instructions, size_t address_size);

}  // namespace profgrind
