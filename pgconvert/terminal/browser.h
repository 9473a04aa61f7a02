// Lets the user explore a profile in the terminal. The keys follow `perf report` and `less`.
#pragma once

#include "pgconvert/analysis/report.h"

namespace profgrind {

// Returns when the user quits.
void browse(const Profile& profile, const ReportSettings& settings, const ReportHeader& header);

}  // namespace profgrind
