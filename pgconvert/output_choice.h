// Chooses the output's format, and makes sure that writing the output destroys nothing.
#pragma once

#include <string>
#include <vector>

#include "cli/command_line.h"
#include "pgconvert/writers/output_format.h"

namespace profgrind {

// Chooses by -f, then by the output's file extension, then by the other options. Throws UsageError if they
// disagree, or if the extension names a format that pgconvert does not write.
const OutputFormat& choose_format(const Arguments& arguments, const std::string& output);

// If the output is a terminal, stores its width and whether to use color in `settings`.
void fit_to_terminal(const std::string& output, ReportSettings& settings);

// Throws UsageError if `output` is one of the inputs, or a file that is neither empty nor an earlier output.
void check_replaceable(const std::string& output, const OutputFormat& format,
                       const std::vector<std::string>& inputs);

}  // namespace profgrind
