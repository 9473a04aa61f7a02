// Notices when much of a recording is in a runtime whose functions could have had names.
#pragma once

#include "model/recording.h"

namespace profgrind {

// Adds a Limit that says how to get the names. `samples` has the count for each stack.
void add_runtime_hints(Recording& recording, const Table<StackId, uint32_t>& samples);

}  // namespace profgrind
