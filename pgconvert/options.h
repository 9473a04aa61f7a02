// pgconvert's command line.
#pragma once

#include <optional>
#include <string>

#include "cli/command_line.h"
#include "pgconvert/symbolize/settings.h"
#include "pgconvert/transform/filter.h"
#include "pgconvert/transform/selection.h"
#include "pgconvert/transform/shape.h"
#include "pgconvert/writers/output_format.h"

namespace profgrind {

struct ConvertOptions {
  std::vector<std::string> inputs;
  std::vector<std::string> bases;
  std::string output = "-";
  const OutputFormat* format = nullptr;
  std::optional<std::string> value;
  Selection selection;
  std::string typed_selection;
  SymbolizeSettings symbolize;
  bool normalizes = false;
  bool drops_negative = false;
  std::vector<std::string> compared_values;  // empty for all
  NameFilters filters;
  std::string typed_filters;
  std::optional<ThreadAspect> split;
  ReportSettings report;
};

Program pgconvert_program();
ConvertOptions parse_convert_options(const Arguments& arguments);

}  // namespace profgrind
