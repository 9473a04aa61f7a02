// One recording from start to end: rings -> reader -> queue -> recorder -> file.
#pragma once

#include "cli/console.h"
#include "pgcollect/options.h"

namespace profgrind {

// Returns pgcollect's exit status.
int collect(const CollectOptions& options, const Console& console);

}  // namespace profgrind
