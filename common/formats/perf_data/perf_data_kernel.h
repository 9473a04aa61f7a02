// Finds the symbols of the kernel that a perf.data was recorded on, and never those of another.
#pragma once

#include "binary/binary_match.h"
#include "capture/kernel/kernel_symbols.h"
#include "capture/records.h"

namespace profgrind {

inline constexpr std::string_view kernel_image_name = "[kernel.kallsyms]";

// `image` is perf's mapping of the kernel: its path ends in the name of a symbol, and its offset is that
// symbol's address. `is_same_release` says that the file was recorded on this host, with this kernel release.
// The result is empty if no source matches.
KernelSymbols find_kernel_symbols(const MappingRecord& image, bool is_same_release,
                                  const OpenBinary& open_binary);

}  // namespace profgrind
