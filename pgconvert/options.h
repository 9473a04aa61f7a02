// pgconvert's command line.
#pragma once

#include <optional>
#include <string>

#include "base/command_line.h"
#include "pgconvert/report/report.h"
#include "pgconvert/symbolize/settings.h"

namespace profgrind {

struct ConvertOptions {
  std::string input;
  std::string output = "-";
  SymbolizeSettings symbolize;
  ReportSettings report;
  std::string (*format)(const Report&) = as_callgrind;
  std::optional<std::string> value;

  // With the value looked up among the profile's. Throws UsageError if it is not there.
  ReportSettings report_settings(const Profile& profile) const;
};

Program pgconvert_program();
ConvertOptions parse_convert_options(const Arguments& arguments);

}  // namespace profgrind
