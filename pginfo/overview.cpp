#include "pginfo/overview.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"

namespace profgrind {

Overview take_overview(const Profile& profile, bool includes_callers) {
  Overview overview;
  overview.includes_callers = includes_callers;
  overview.samples.add(profile);

  std::set<uint32_t> pids;
  std::set<std::pair<uint32_t, uint32_t>> tids;
  for (const Thread& thread : profile.threads) {
    pids.insert(thread.pid);
    tids.emplace(thread.pid, thread.tid);
  }
  overview.processes = pids.size();
  overview.threads = tids.size();

  Table<LocationId, uint8_t> counted(profile.locations.size(), includes_callers ? 1 : 0);
  for (size_t i = 0; i < profile.samples.size(); ++i) {
    counted[profile.stacks[profile.samples[i].stack].location] = 1;
    overview.weighted_total += profile.values_of(i).front();
  }
  Table<ModuleId, uint8_t> hit(profile.modules.size());
  for (const LocationId location : profile.locations.ids()) {
    const ModuleId module = profile.module_of(location);
    if (counted[location] == 0 || profile.modules[module].kind == ModuleKind::invented) continue;
    ++overview.entries;
    if (std::exchange(hit[module], 1) == 0) ++overview.objects;
  }
  return overview;
}

std::string as_text(const Profile& profile, const Overview& overview) {
  const Recording& recording = profile.recording;
  const Totals& totals = profile.totals;
  const SampleCounts& samples = overview.samples;
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<14}{}\n", label, printable(value));
  };
  line("command", shell_words(recording.command));
  line("event", recording.event_names());
  line("rate", fmt::format("{} Hz", recording.frequency));
  line("unwinding",
       fmt::format("{}, with {} of stack", recording.unwind, format_bytes(recording.stack_window)));
  line("duration", format_duration(totals.duration));
  line("processes", format_count(overview.processes));
  line("threads", format_count(overview.threads));
  line("objects", format_count(overview.objects));
  line("entries", format_count(overview.entries));
  line("mmap events", format_count(totals.mmap_events));
  if (totals.lost_events != 0) line("lost events", format_count(totals.lost_events));
  if (totals.throttles != 0) line("throttles", format_count(totals.throttles));

  const auto share = [&](std::string_view label, uint64_t count, std::string_view remark = "") {
    line(label, fmt::format("{:>9} {:>8}{}{}", format_count(count), format_share(count, samples.recorded()),
                            remark.empty() ? "" : "  ", remark));
  };
  share("samples", samples.recorded());
  share("  whole", samples.whole());
  share("  truncated", samples.truncated());
  for (const TruncationReason& reason : truncation_reasons) {
    if (samples.with(reason.end) != 0) share("", samples.with(reason.end), reason.description);
  }
  share("  unmapped", samples.unmapped());
  line("lost", fmt::format("{:>9}", format_count(totals.lost_samples)));
  return text;
}

std::string as_json(const Profile& profile, const Overview& overview) {
  const Recording& recording = profile.recording;
  const Totals& totals = profile.totals;
  const SampleCounts& samples = overview.samples;
  nlohmann::ordered_json reasons;
  for (const TruncationReason& reason : truncation_reasons) {
    reasons[std::string(reason.key)] = samples.with(reason.end);
  }
  const ValueType& weighted = profile.value_types.front();
  const nlohmann::ordered_json json{
      {"command", recording.command},
      {"event", recording.event_names()},
      {"frequency_hz", recording.frequency},
      {"unwind", recording.unwind},
      {"stack_size", recording.stack_window},
      {"duration_ns", totals.duration},
      {"cpu_time_ns", totals.cpu_time},
      {"mode", overview.includes_callers ? "callgraph" : "flat"},
      {"processes", overview.processes},
      {"threads", overview.threads},
      {"objects", overview.objects},
      {"entries", overview.entries},
      {"mmap_events", totals.mmap_events},
      {"lost_events", totals.lost_events},
      {"throttles", totals.throttles},
      {"value", {{"name", weighted.name}, {"unit", weighted.unit}, {"total", overview.weighted_total}}},
      {"samples", samples.recorded()},
      {"whole_stacks", samples.whole()},
      {"truncated_stacks", samples.truncated()},
      {"truncated_by_reason", reasons},
      {"unmapped_samples", samples.unmapped()},
      {"lost_samples", totals.lost_samples},
  };
  return json.dump(2, ' ', true, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace profgrind
