// Makes up the records of a busy machine, from real stacks of this process.
#pragma once

#include <vector>

#include "capture/records.h"

namespace profgrind::testing {

// This process's mappings, and then one sample of each thread in turn. The stacks are `depth` frames deep.
// They differ from thread to thread, and in their innermost frames from round to round.
std::vector<Record> records_of_busy_threads(uint32_t thread_count, size_t rounds, int depth);

}  // namespace profgrind::testing
