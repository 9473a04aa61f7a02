// Chooses the sample source: perf events where they can give what was asked for, and otherwise ptrace.
#pragma once

#include <memory>

#include "capture/sample_source.h"
#include "cli/console.h"
#include "pgcollect/settings/options.h"
#include "pgcollect/target/command.h"

namespace profgrind {

// `command` has yet to exec, or is null if `pids` are running processes. Throws Error with the remedies.
std::unique_ptr<SampleSource> open_source(const CollectOptions& options, const std::vector<uint32_t>& pids,
                                          Command* command, bool samples_from_start, const Console& console);

}  // namespace profgrind
