// What pgcollect says when it is done.
#pragma once

#include "cli/console.h"
#include "pgcollect/output_file.h"
#include "pgcollect/tally.h"
#include "pgcollect/target/targets.h"

namespace profgrind {

void print_summary(const Profile& profile, const Tally& tally, CpuUse cpu_use,
                   std::span<const uint64_t> exact_counts, const OutputFile& output, const Console& console);

}  // namespace profgrind
