// The output formats. Each gives the same bytes for the same input.
#pragma once

#include <string>

#include "pgconvert/report/frame_tree.h"
#include "pgconvert/report/function_names.h"

namespace profgrind {

struct ReportSettings {
  TreeShape shape;
  size_t value = 0;  // index of the value type that is shown, or shown first
  bool instructions = false;
  size_t top = 0;  // rows of the text report; 0 for all
};

struct Report {
  Report(const Profile& symbolized, const ReportSettings& chosen)
      : profile(symbolized),
        settings(chosen),
        tree(profile, settings.shape),
        names(name_functions(profile, tree)) {}

  const Profile& profile;
  ReportSettings settings;
  FrameTree tree;
  FunctionNames names;
};

std::string as_callgrind(const Report& report);
std::string as_folded(const Report& report);
std::string as_table(const Report& report);

}  // namespace profgrind
