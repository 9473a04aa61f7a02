// Chooses the sample source: perf events where they can give what was asked for, and otherwise ptrace.
#pragma once

#include <memory>

#include "capture/sample_source.h"
#include "cli/console.h"
#include "pgcollect/settings/options.h"
#include "pgcollect/target/targets.h"

namespace profgrind {

// Throws Error, with advice for the user, if no source can be opened.
std::unique_ptr<SampleSource> open_source(const CollectOptions& options, const Targets& targets,
                                          bool samples_from_start, const Console& console);

}  // namespace profgrind
