// Prints pgcollect's summary at the end of a recording.
#pragma once

#include "cli/console.h"
#include "pgcollect/recorder.h"

namespace profgrind {

void print_summary(const Recording& recording, const SampleSummary& samples, const OutputFile& output,
                   const Console& console);

}  // namespace profgrind
