// What pgcollect says when it is done.
#pragma once

#include "base/console.h"
#include "pgcollect/output_file.h"
#include "profile/sample_counts.h"

namespace profgrind {

void print_summary(const Profile& profile, const SampleCounts& counts, const OutputFile& output,
                   const Console& console);

}  // namespace profgrind
