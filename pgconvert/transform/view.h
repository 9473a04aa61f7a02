// Filters and reshapes a symbolized profile. One loaded profile can give any number of views.
#pragma once

#include <optional>

#include "pgconvert/transform/filter.h"
#include "pgconvert/transform/thread_aspect.h"

namespace profgrind {

struct View {
  NameFilters filters = {};
  bool drops_negative = false;
  bool by_file = false;
  bool is_flat = false;
  bool joins_self_calls = false;  // for objects and files, where a call to oneself is not recursion
  bool collapses_recursion = false;
  bool is_inverted = false;
  std::optional<ThreadAspect> split = std::nullopt;

  bool is_filtered() const {
    return drops_negative || std::ranges::any_of(filters.all(), [](const NameQuery* query) {
             return !query->patterns.empty();
           });
  }
  bool keeps_stacks() const {
    return !is_filtered() && !is_flat && !by_file && !collapses_recursion && !is_inverted && !split;
  }
};

// Pass a copy to keep the profile for another view. The result holds nothing that a filter has removed.
Profile apply_view(Profile profile, const View& view, const Console& console);

}  // namespace profgrind
