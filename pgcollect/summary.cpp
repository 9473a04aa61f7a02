#include "pgcollect/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/clock.h"
#include "base/text.h"
#include "pgcollect/options.h"

namespace profgrind {
namespace {

std::string truncation_advice(StackEnd end, const Recording& recording) {
  if (end == StackEnd::no_frame_pointer) return "; the default, --unwind dwarf, goes on from there";
  if (end != StackEnd::stack_window) return "";
  return fmt::format(
      " of {}{}", format_bytes(recording.stack_window),
      recording.stack_window < largest_stack_window ? "; raise --stack-size or 'ulimit -l'" : "");
}

void explain_truncation(const Profile& profile, const SampleCounts& counts, const Console& console) {
  if (counts.truncated() * 100 < counts.recorded()) return;
  const TruncationReason& commonest = *std::ranges::max_element(
      truncation_reasons, {}, [&](const TruncationReason& reason) { return counts.with(reason.end); });
  console.note(fmt::format("{} under [truncated], mostly: {}{}", format_count(counts.truncated(), "stack"),
                           commonest.description, truncation_advice(commonest.end, profile.recording)));
}

void explain_unsampled_time(const Profile& profile, const SampleCounts& counts, const Console& console) {
  const uint64_t sampled =
      (counts.recorded() + profile.totals.lost_samples) * second / profile.recording.frequency;
  if (sampled * 2 > profile.totals.cpu_time) return;
  console.note(
      fmt::format("the samples cover {} of {} of CPU time; the rest was spent in the kernel, or in "
                  "threads that ended between samples",
                  format_duration(sampled), format_duration(profile.totals.cpu_time)));
}

std::string next_command(const std::string& path) {
  const std::string input = path.starts_with('-') ? "./" + path : path;
  std::string output = std::filesystem::path(input).replace_extension(".grind");
  // KCachegrind would load every file whose name starts with the output's.
  if (input.starts_with(output)) output = input + ".grind";
  return fmt::format("{} && {}", shell_words(std::vector<std::string>{"pgconvert", input, output}),
                     shell_words(std::vector<std::string>{"kcachegrind", output}));
}

}  // namespace

void print_summary(const Profile& profile, const SampleCounts& counts, const OutputFile& output,
                   const Console& console) {
  const Totals& totals = profile.totals;
  const std::string wrote = fmt::format("wrote {} ({})", output.path(), format_bytes(output.size()));
  for (const std::string& loss : describe_losses(totals)) console.warn(loss);
  if (counts.recorded() == 0) {
    console.warn(explain_empty(profile));
    return console.note(wrote);
  }
  console.note(fmt::format(
      "{} of {} at {} Hz in {}; {} whole stacks, {} lost", format_count(counts.recorded(), "sample"),
      profile.recording.event, profile.recording.frequency, format_duration(totals.duration),
      format_share(counts.whole(), counts.recorded()), format_count(totals.lost_samples)));
  explain_truncation(profile, counts, console);
  explain_unsampled_time(profile, counts, console);
  console.note(fmt::format("{}; next: {}", wrote, next_command(output.path())));
}

}  // namespace profgrind
