// Builds the messages that say what a recording lacks, and what to do about it. All tools and reports use
// them.
#pragma once

#include <string>
#include <vector>

#include "model/recording.h"

namespace profgrind {

// One line for each way in which the recording is incomplete, losses first. The lines name no process and no
// file, so they are safe to show beside a filtered profile.
std::vector<std::string> describe_limits(const RecordingInfo& info, const RecordingStats& stats);

// The first lines of `describe_limits`: those about data that was lost. These are shown as warnings.
std::vector<std::string> describe_losses(const RecordingInfo& info, const RecordingStats& stats);

// Why a recording has no samples, and what to try.
std::string explain_empty(const RecordingInfo& info, const RecordingStats& stats, size_t thread_count);

}  // namespace profgrind
