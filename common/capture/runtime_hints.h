// Detects when much of a recording is in a language runtime that could have named its code, but was not asked
// to.
#pragma once

#include "model/recording.h"

namespace profgrind {

// Adds a Limit that says how to get the names. `samples` has the count for each stack.
void add_runtime_hints(Recording& recording, const Table<StackId, uint32_t>& samples);

}  // namespace profgrind
