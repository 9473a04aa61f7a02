#include "pgconvert/transform/view.h"

#include "pgconvert/transform/comparison.h"
#include "pgconvert/transform/redaction.h"
#include "pgconvert/transform/shape.h"

namespace profgrind {

Profile apply_view(Profile profile, const View& view, const Console& console) {
  filter_by_name(profile, view.filters, console);
  if (view.by_file) group_by_file(profile);
  if (view.is_flat) {
    flatten(profile);
  } else if (view.collapses_recursion) {
    collapse_recursion(profile);
  } else if (view.joins_self_calls) {
    join_self_calls(profile);
  }
  if (view.is_inverted) invert(profile);
  if (view.split) split_by(profile, *view.split);
  if (view.drops_negative && !profile.rows.empty()) {
    drop_negative(profile, profile.default_value);
    if (profile.rows.empty()) console.warn("--drop-negative leaves no samples: nothing has grown");
  }
  if (view.is_filtered()) drop_unreferenced(profile);
  return profile;
}

}  // namespace profgrind
