#include "formats/reading.h"

#include "base/text.h"
#include "model/sample_counts.h"

namespace profgrind {

void for_each_raw_line(Input& input, const std::function<void(std::string_view)>& read) {
  for (size_t number = 1; const std::optional<std::string_view> line = input.read_line(); ++number) {
    try {
      read(without_byte_order_mark(*line));
    } catch (const Error& error) {
      throw Error("line {}: {}", number, error.what());
    }
  }
}

void for_each_line(Input& input, const std::function<void(std::string_view)>& read) {
  for_each_raw_line(input, [&](std::string_view line) {
    if (const std::string_view text = trim(line); !text.empty()) read(text);
  });
}

std::string describe_damage(uint64_t position, const Error& cause) {
  return fmt::format("cut short or damaged at byte {} ({})", position, cause.what());
}

std::string describe_kept(const std::string& damage, bool is_empty, uint64_t sample_count) {
  if (is_empty) throw Error("{}, with no samples before that", damage);
  return fmt::format("{}; kept the {} before that", damage, format_count(sample_count, "sample"));
}

void keep_up_to_damage(ProfileContents& contents, const std::string& damage) {
  SampleCounts counts;
  counts.add(contents.profile);
  contents.warnings.push_back(describe_kept(damage, contents.profile.rows.empty(), counts.recorded()));
}

}  // namespace profgrind
