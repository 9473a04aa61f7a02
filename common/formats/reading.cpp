#include "formats/reading.h"

#include "base/text.h"
#include "profile/sample_counts.h"

namespace profgrind {

void keep_up_to_damage(ProfileContents& contents, const std::string& damage) {
  if (contents.profile.samples.empty()) throw Error("{}, with no samples before that", damage);
  SampleCounts counts;
  counts.add(contents.profile);
  contents.warnings.push_back(
      fmt::format("{}; kept the {} before that", damage, format_count(counts.recorded(), "sample")));
}

}  // namespace profgrind
