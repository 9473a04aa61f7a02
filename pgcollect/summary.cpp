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

std::string list_early_ends(const Profile& profile, const Tally& tally) {
  constexpr size_t most_listed = 4;
  std::map<std::string, uint64_t> by_name;
  for (const auto& [id, count] : tally.early_ends) {
    const Module& module = profile.modules[id];
    by_name[module.kind == ModuleKind::invented ? "[kernel]" : std::string(base_name(module.path))] += count;
  }
  std::vector<std::pair<std::string, uint64_t>> objects(by_name.begin(), by_name.end());
  std::ranges::stable_sort(objects, std::greater(), &std::pair<std::string, uint64_t>::second);
  std::vector<std::string> words;
  words.reserve(objects.size());
  for (const auto& [name, count] : objects) {
    words.push_back(fmt::format("{} ({})", name, format_count(count)));
  }
  return list_in_words(first_few(std::move(words), most_listed));
}

void explain_truncation(const Profile& profile, const Tally& tally, const Console& console) {
  const SampleCounts& counts = tally.overview.samples;
  if (counts.truncated() * 100 < counts.recorded()) return;
  const TruncationReason& commonest = *std::ranges::max_element(
      truncation_reasons, {}, [&](const TruncationReason& reason) { return counts.with(reason.end); });
  console.note(fmt::format("{} under [truncated], ending early in {}; mostly: {}{}",
                           format_count(counts.truncated(), "stack"), list_early_ends(profile, tally),
                           commonest.description, truncation_advice(commonest.end, profile.recording)));
}

// Less than a fifth of the time, or than the kernel's accounting can tell, is not worth a line.
bool is_much(uint64_t part, uint64_t whole) {
  return part >= 50 * millisecond && part * 5 >= whole;
}

void explain_missing_time(const Profile& profile, const Tally& tally, CpuUse use, const Console& console) {
  const Totals& totals = profile.totals;
  const auto total = [&](size_t value) { return static_cast<uint64_t>(tally.overview.totals[value]); };
  const std::optional<size_t> cpu = profile.find_value("cpu");
  const bool misses_kernel = !profile.recording.includes_kernel && is_much(use.system, use.user + use.system);
  if (misses_kernel) {
    console.note(fmt::format(
        "{} of {} of CPU time was spent in the kernel, and is not in the profile; --kernel shows it",
        format_duration(use.system), format_duration(use.user + use.system)));
  } else if (cpu && totals.lost_samples == 0 && is_much(totals.cpu_time, 0) &&
             total(*cpu) * 2 < totals.cpu_time) {
    console.note(
        fmt::format("the samples cover {} of {} of CPU time, as threads ended between samples; raise -F",
                    format_duration(total(*cpu)), format_duration(totals.cpu_time)));
  }

  const uint64_t elapsed = totals.duration - totals.paused;
  const uint64_t idle = elapsed - std::min(elapsed, totals.cpu_time);
  if (const std::optional<size_t> wait = profile.find_value("wait"); wait && cpu) {
    console.note(fmt::format("threads ran for {} and waited for {}; the values are cpu, wait and wall",
                             format_duration(total(*cpu)), format_duration(total(*wait))));
  } else if (is_much(idle, elapsed)) {
    console.note(
        fmt::format("the program was waiting for {} of {}, which is not in the profile; --off-cpu shows it",
                    format_duration(idle), format_duration(elapsed)));
  }
}

void explain_missing_events(const Profile& profile, const Tally& tally,
                            std::span<const uint64_t> exact_counts, const Console& console) {
  for (size_t event = 0; event < exact_counts.size(); ++event) {
    const uint64_t count = exact_counts[event];
    const auto sampled = static_cast<uint64_t>(tally.overview.totals[event]);
    if (sampled >= count - count / 20) continue;
    console.note(fmt::format("the samples cover {} of {} {}, as threads ended between samples; raise -F",
                             format_count(sampled), format_count(count),
                             profile.recording.events[event].name));
  }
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

void print_summary(const Profile& profile, const Tally& tally, CpuUse cpu_use,
                   std::span<const uint64_t> exact_counts, const OutputFile& output, const Console& console) {
  const Totals& totals = profile.totals;
  const SampleCounts& counts = tally.overview.samples;
  const std::string wrote = fmt::format("wrote {} ({})", output.path(), format_bytes(output.size()));
  for (const std::string& loss : describe_losses(profile)) console.warn(loss);
  if (totals.lost_samples == 0) explain_missing_events(profile, tally, exact_counts, console);
  if (std::ranges::all_of(tally.overview.totals, [](int64_t total) { return total == 0; })) {
    console.warn(explain_empty(profile));
    return console.note(wrote);
  }
  if (counts.recorded() != 0) {
    const uint64_t frequency = profile.recording.frequency;
    console.note(fmt::format(
        "{} of {}{} in {}; {} whole stacks, {} lost", format_count(counts.recorded(), "sample"),
        profile.recording.event_names(), frequency == 0 ? "" : fmt::format(" at {} Hz", frequency),
        format_duration(totals.duration - totals.paused), format_share(counts.whole(), counts.recorded()),
        format_count(totals.lost_samples)));
    explain_truncation(profile, tally, console);
  }
  explain_missing_time(profile, tally, cpu_use, console);
  console.note(fmt::format("{}; next: {}", wrote, next_command(output.path())));
}

}  // namespace profgrind
