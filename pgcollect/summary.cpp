#include "pgcollect/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "model/recording_limits.h"
#include "pgcollect/settings/options.h"

namespace profgrind {
namespace {

std::string truncation_advice(StackEnd end, const RecordingInfo& info) {
  if (end == StackEnd::no_frame_pointer) return "; the default, --unwind dwarf, goes on from there";
  if (end != StackEnd::stack_window || info.sampler == Sampler::ptrace) return "";
  return fmt::format(
      " of {}; {}--sampler ptrace has no such limit", format_bytes(info.stack_window),
      info.stack_window < largest_stack_window ? "raise --stack-size or 'ulimit -l', or " : "");
}

std::string list_early_ends(const Recording& recording, const SampleSummary& samples) {
  constexpr size_t most_listed = 4;
  std::map<std::string, uint64_t> by_name;
  for (const auto& [id, count] : samples.truncated_in) {
    const Module& module = recording.code.modules[id];
    by_name[module.kind == ModuleKind::pseudo ? "[kernel]" : std::string(base_name(module.path))] += count;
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

void explain_truncation(const Recording& recording, const SampleSummary& samples, const Console& console) {
  const SampleCounts& counts = samples.overview.samples;
  if (counts.truncated() * 100 < counts.recorded()) return;
  const TruncationReason& commonest = *std::ranges::max_element(
      truncation_reasons, {}, [&](const TruncationReason& reason) { return counts.with(reason.end); });
  console.note(fmt::format("{} under [truncated], ending early in {}; mostly: {}{}",
                           format_count(counts.truncated(), "stack"), list_early_ends(recording, samples),
                           commonest.description, truncation_advice(commonest.end, recording.info)));
}

void print_next_steps(const std::string& path, const Console& console) {
  const std::string input = path.starts_with('-') ? "./" + path : path;
  const auto step = [&](std::string_view place, std::string_view ending, const std::string& viewer) {
    std::string output = std::filesystem::path(input).replace_extension(ending);
    // KCachegrind would load every file whose name starts with the output's.
    if (input.starts_with(output)) output = input + std::string(ending);
    console.note(fmt::format("  {:<16}{} && {}", place,
                             shell_words(std::vector<std::string>{"pgconvert", input, output}),
                             shell_words(std::vector<std::string>{viewer, output})));
  };
  console.note(fmt::format("  {:<16}{}", "in the terminal",
                           shell_words(std::vector<std::string>{"pgconvert", input, "--interactive"})));
  step("in a browser", ".html", "xdg-open");
  step("in KCachegrind", ".grind", "kcachegrind");
}

}  // namespace

void print_summary(const Recording& recording, const SampleSummary& samples, const OutputFile& output,
                   const Console& console) {
  const auto& [info, stats] = std::tie(recording.info, recording.stats);
  const SampleCounts& counts = samples.overview.samples;
  const auto total = [&](uint8_t event) { return static_cast<uint64_t>(samples.overview.totals[event]); };
  const std::optional<uint8_t> cpu = info.find_event(ValueRole::cpu_time);
  const std::optional<uint8_t> wait = info.find_event(ValueRole::wait_time);
  const std::string wrote = fmt::format("wrote {} ({})", output.path(), format_bytes(output.size()));
  const std::vector<std::string> losses = describe_losses(info, stats);
  for (const std::string& loss : losses) console.warn(loss);
  const bool is_empty = counts.recorded() == 0 && (!wait || total(*wait) == 0);
  if (is_empty) console.warn(explain_empty(info, stats, recording.threads.size()));
  if (counts.recorded() != 0) {
    console.note(
        fmt::format("{} of {}{} in {}; {} whole stacks, {} lost", format_count(counts.recorded(), "sample"),
                    info.event_names(), info.frequency == 0 ? "" : fmt::format(" at {} Hz", info.frequency),
                    format_duration(stats.duration - stats.paused),
                    format_share(counts.whole(), counts.recorded()), format_count(stats.lost_samples)));
    explain_truncation(recording, samples, console);
  }
  // Truncated stacks have just been explained, and in more detail.
  RecordingStats others = stats;
  std::erase_if(others.limits,
                [](const Limit& limit) { return limit.kind == Limit::Kind::truncated_stacks; });
  const std::vector<std::string> limits = describe_limits(info, others);
  for (const std::string& limit : std::span(limits).subspan(losses.size())) console.note(limit);
  if (cpu && wait) {
    console.note(fmt::format(
        "threads ran for {} and waited for {}; to see where, give pgconvert --value wait, or --waits",
        format_duration(total(*cpu)), format_duration(total(*wait))));
  }
  console.note(is_empty ? wrote : wrote + "; to look at it:");
  if (!is_empty) print_next_steps(output.path(), console);
}

}  // namespace profgrind
