#include "pginfo/output.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace profgrind {

std::string as_text(const Profile& profile, const Overview& overview, bool includes_callers) {
  const Overview::Reach reach = includes_callers ? overview.with_callers : overview.sampled;
  const Recording& recording = profile.recording;
  const Totals& totals = profile.totals;
  const SampleCounts& samples = overview.samples;
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<14}{}\n", label, printable(value));
  };
  // What a format does not say is left out.
  const auto line_if = [&](bool is_known, std::string_view label, const std::string& value) {
    if (is_known) line(label, value);
  };
  line("format", recording.format);
  line_if(!recording.command.empty(), "command", shell_words(recording.command));
  line_if(!recording.events.empty(), "event", recording.event_names());
  line_if(recording.frequency != 0, "rate", fmt::format("{} Hz", recording.frequency));
  line_if(!recording.unwind.empty(), "unwinding",
          recording.unwind + (recording.stack_window == 0
                                  ? ""
                                  : fmt::format(", with {} of stack", format_bytes(recording.stack_window))));
  line_if(totals.duration != 0, "duration", format_duration(totals.duration));
  line_if(totals.paused != 0, "paused", format_duration(totals.paused));
  for (size_t i = 0; i < overview.totals.size(); ++i) {
    const ValueType& type = profile.value_types[i];
    line(i == 0 ? "values" : "",
         fmt::format("{}: {}{} {}", type.name, overview.totals[i] < 0 ? "-" : "",
                     format_count(static_cast<uint64_t>(std::abs(overview.totals[i]))), type.unit));
  }
  line_if(overview.processes != 0, "processes", format_count(overview.processes));
  line_if(overview.threads != 0, "threads", format_count(overview.threads));
  line("objects", format_count(reach.objects));
  line("entries", format_count(reach.entries));
  line_if(totals.mmap_events != 0, "mmap events", format_count(totals.mmap_events));
  line_if(totals.lost_events != 0, "lost events", format_count(totals.lost_events));
  line_if(totals.throttles != 0, "throttles", format_count(totals.throttles));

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

std::string as_json(const Profile& profile, const Overview& overview, bool includes_callers) {
  const Overview::Reach reach = includes_callers ? overview.with_callers : overview.sampled;
  const Recording& recording = profile.recording;
  const Totals& totals = profile.totals;
  const SampleCounts& samples = overview.samples;
  nlohmann::ordered_json reasons;
  for (const TruncationReason& reason : truncation_reasons) {
    reasons[std::string(reason.key)] = samples.with(reason.end);
  }
  nlohmann::ordered_json values;
  for (size_t i = 0; i < overview.totals.size(); ++i) {
    values.push_back({{"name", profile.value_types[i].name},
                      {"unit", profile.value_types[i].unit},
                      {"total", overview.totals[i]}});
  }
  const nlohmann::ordered_json json{
      {"format", recording.format},
      {"command", recording.command},
      {"event", recording.event_names()},
      {"frequency_hz", recording.frequency},
      {"unwind", recording.unwind},
      {"stack_size", recording.stack_window},
      {"duration_ns", totals.duration},
      {"cpu_time_ns", totals.cpu_time},
      {"mode", includes_callers ? "callgraph" : "flat"},
      {"processes", overview.processes},
      {"threads", overview.threads},
      {"objects", reach.objects},
      {"entries", reach.entries},
      {"mmap_events", totals.mmap_events},
      {"lost_events", totals.lost_events},
      {"throttles", totals.throttles},
      {"value", values[profile.default_value]},
      {"values", values},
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
