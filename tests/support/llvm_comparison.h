// Holds files, lines and inline chains against llvm-symbolizer's.
#pragma once

#include <string>
#include <vector>

#include "tests/support/workspace.h"

namespace profgrind::testing {

struct Comparison {
  size_t with_lines = 0;
  size_t with_inlines = 0;
  std::vector<std::string> differences;  // in a file, a line or the chain's length
  std::vector<std::string> renamed;      // the same places, but a function has another name
};

// Takes seeded random addresses from the functions in the binary's .text. `reference` is what llvm-symbolizer
// reads, if that must be another file with the same code.
Comparison compare_with_llvm(const Workspace& workspace, const std::string& binary, size_t count,
                             const std::string& reference = "");

}  // namespace profgrind::testing
