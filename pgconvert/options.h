// pgconvert's command line.
#pragma once

#include <optional>
#include <string>

#include "cli/command_line.h"
#include "pgconvert/symbolize/settings.h"
#include "pgconvert/transform/selection.h"
#include "pgconvert/transform/view.h"
#include "pgconvert/writers/output_format.h"

namespace profgrind {

struct ConvertOptions {
  std::vector<std::string> inputs;
  std::vector<std::string> bases;
  std::string output = "-";
  const OutputFormat* format = nullptr;
  std::optional<std::string> value;
  Selection selection;
  std::string selection_text;  // as typed, for the report's title
  SymbolizeSettings symbolize;
  bool normalizes = false;
  std::vector<std::string> compared_values;  // empty for all
  View view;
  std::string filters_text;  // as typed, for the report's header
  bool shows_arguments = true;
  std::optional<double> growth_limit;  // from --fail-above, as a share
  ReportSettings report;
};

Program pgconvert_program();
ConvertOptions parse_convert_options(const Arguments& arguments);

}  // namespace profgrind
