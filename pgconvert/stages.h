// The stages of a conversion, as the command line asks for them. Symbolizing lies between the first two.
#pragma once

#include "pgconvert/options.h"
#include "pgconvert/symbolize/file_search.h"

namespace profgrind {

// Reads every input, selects from it and adds it to the others.
Profile load(const ConvertOptions& options, FileSearch& search, const Console& console);
// Matches builds and compares the sides. Any number of views can be made of the profile afterwards.
ReportHeader prepare(Profile& profile, const ConvertOptions& options, const Console& console);

struct ConversionResult {
  Profile profile;  // given back, since freeing it takes time
  bool has_regression = false;
};

// Applies the view that the options ask for, and writes it or lets the user browse it.
ConversionResult write_report(Profile profile, ReportHeader header, const ConvertOptions& options,
                              FileSearch& search, const Console& console);

}  // namespace profgrind
