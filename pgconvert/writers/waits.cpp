// Writes the longest waits, each with its time, thread and stack.
#include <fmt/core.h>

#include "base/error.h"
#include "base/file.h"
#include "base/flat_map.h"
#include "base/text.h"
#include "pgconvert/analysis/tracks.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/text_lines.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {
namespace {

std::string wait_columns(std::string_view rank, std::string_view start, std::string_view length) {
  return fmt::format("{:>4} {:>11} {:>10}  ", rank, start, length);
}

std::string wait_length(uint64_t nanoseconds) {
  return format_amount(nanoseconds, value_type_of(ValueRole::wait_time).unit);
}

// Innermost first.
void add_wait_stack(const Report& report, StackId stack, std::vector<TextLine>& lines) {
  constexpr size_t most_shown = 100;
  const std::string indent(7, ' ');
  const Profile& profile = report.profile;
  size_t count = 0;
  for (; stack != no_id<StackId>; stack = profile.code.stacks[stack].parent) {
    for (const FrameId id : profile.frames_at(profile.code.stacks[stack].location)) {
      if (++count > most_shown) continue;
      const Frame& frame = profile.frames[id];
      const std::string place =
          frame.file == no_id<SourceFileId> || frame.line == 0
              ? ""
              : fmt::format("  {}:{}", printable(base_name(profile.source_files[frame.file].path)),
                            frame.line);
      lines.push_back({indent, fitted_name(report, frame.function, indent.size() + place.size()) + place});
    }
  }
  if (count > most_shown) {
    lines.push_back(
        {indent, fmt::format("({})", format_count(count - most_shown, "more frame")), Emphasis::faint});
  }
}

}  // namespace

std::string write_waits(const Report& report) {
  const Profile& profile = report.profile;
  if (!profile.timeline) {
    throw Error("--waits needs the times of samples, which {}",
                profile.is_sum ? "are lost when profiles are merged or compared; give it one recording"
                               : "this profile lacks; record with pgcollect --off-cpu");
  }
  if (!profile.info.find_event(ValueRole::wait_time)) {
    throw Error("--waits needs a recording that has waits; record with pgcollect --off-cpu");
  }
  const Tracks tracks(profile);
  std::vector<Wait> waits = find_waits(profile, tracks);
  if (waits.empty()) return print_report(report, std::vector<TextLine>{{}, {.label = "no waits"}});

  const size_t all_count = waits.size();
  keep_longest(waits, report.settings.top == 0 ? all_count : report.settings.top);
  std::vector<TextLine> lines{{}, {wait_columns("#", "start", "length"), "thread", Emphasis::heading}};
  FlatMap<NodeId, size_t> first_ranks;
  for (size_t rank = 1; rank <= waits.size(); ++rank) {
    const Wait& wait = waits[rank - 1];
    const auto [first, is_new] = first_ranks.try_emplace(report.tree().node_of[wait.stack], rank);
    lines.push_back(
        {wait_columns(std::to_string(rank), fmt::format("{:.4f} s", static_cast<double>(wait.start) / 1e9),
                      wait_length(wait.length)),
         label_of(profile, tracks.threads[wait.track]) +
             (is_new ? "" : fmt::format(", in the same stack as #{}", first->second)),
         Emphasis::warm});
    if (is_new) add_wait_stack(report, wait.stack, lines);
  }
  if (waits.size() != all_count) {
    lines.push_back({"", fmt::format("({} more; --top 0 shows all)", format_count(all_count - waits.size())),
                     Emphasis::faint});
  }
  return print_report(report, lines);
}

}  // namespace profgrind
