// Reads folded stacks: lines of `root;caller;leaf value`, after an optional header of `type/unit` words.
// Lines that all end in two numbers are a comparison.
#pragma once

#include "base/input.h"
#include "formats/reading.h"

namespace profgrind {

ProfileContents read_folded(Input& input);

}  // namespace profgrind
