// Filters by name, with the meanings that they have in pprof.
#pragma once

#include <array>

#include "cli/console.h"
#include "model/name_match.h"
#include "model/profile.h"

namespace profgrind {

// Each is matched against a frame's function, source file and object.
struct NameFilters {
  NameQuery focus;          // keeps the samples with such a frame
  NameQuery ignore;         // drops them
  NameQuery hide;           // takes such frames out of the stacks
  NameQuery show;           // takes all other frames out
  bool must_match = false;  // a pattern that matches nothing is an error

  // The names that reports show, such as `main [cc1plus]`. They are needed only if a pattern may be one.
  Table<FunctionId, std::string> unique_names = {};

  std::array<const NameQuery*, 4> all() const { return {&focus, &ignore, &hide, &show}; }
};

void filter_by_name(Profile& profile, const NameFilters& filters, const Console& console);

// Like --focus and --hide, for exactly one function.
void focus_on_function(Profile& profile, FunctionId function);
void hide_function(Profile& profile, FunctionId function);

// Does what the profile's own `drop_frames` asks for, such as leaving out the allocator's own functions.
void apply_drop_frames(Profile& profile, const Console& console);

}  // namespace profgrind
