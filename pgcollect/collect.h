// Runs one recording from start to end: sample source -> session -> queue -> recorder -> file.
#pragma once

#include "cli/console.h"
#include "pgcollect/settings/options.h"

namespace profgrind {

// Returns pgcollect's exit status.
int collect(const CollectOptions& options, const Console& console);

}  // namespace profgrind
