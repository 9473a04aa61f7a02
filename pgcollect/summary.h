// What pgcollect says when it is done.
#pragma once

#include "cli/console.h"
#include "pgcollect/recorder.h"

namespace profgrind {

void print_summary(const Recording& recording, const SampleSummary& samples, const OutputFile& output,
                   const Console& console);

}  // namespace profgrind
