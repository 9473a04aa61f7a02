// The stages of a conversion, driven by the command line. Symbolizing happens between `load` and `prepare`.
#pragma once

#include "pgconvert/options.h"
#include "pgconvert/symbolize/file_search.h"

namespace profgrind {

// Reads every input, applies the selection of processes, threads and times, and merges the results.
Profile load(const ConvertOptions& options, FileSearch& search, const Console& console);
// Matches builds and compares the sides. Any number of views can be made of the profile afterwards.
ReportHeader prepare(Profile& profile, const ConvertOptions& options, const Console& console);

struct ConversionResult {
  Profile profile;  // returned so that the caller can skip freeing it, which is slow
  bool has_regression = false;
};

// Applies the view that the options ask for, and writes it or lets the user browse it.
ConversionResult write_report(Profile profile, ReportHeader header, const ConvertOptions& options,
                              FileSearch& search, const Console& console);

}  // namespace profgrind
