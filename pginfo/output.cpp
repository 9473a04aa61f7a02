#include "pginfo/output.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "model/process_labels.h"
#include "model/recording_limits.h"
#include "pginfo/process_costs.h"

namespace profgrind {
namespace {

using Json = nlohmann::ordered_json;

std::string process_table(const Profile& profile, const Overview& overview) {
  const ValueType& type = profile.value_types[profile.default_value];
  const auto total = static_cast<uint64_t>(std::abs(overview.totals[profile.default_value]));
  const Table<ProcessId, std::string> arguments = distinguishing_arguments(profile.processes);
  constexpr std::string_view layout = "{:>12} {:>8} {:>8} {:>10} {:>5}  {}\n";
  std::string text =
      "\n" + fmt::format(layout, printable(type.name), "%", "pid", "lifetime", "exit", "process");
  for (const auto& [id, signed_cost] : costliest_processes(profile)) {
    const Process& process = profile.processes[id];
    const auto cost = static_cast<uint64_t>(signed_cost);
    const auto& [start, end] = process.lifetime;
    text +=
        fmt::format(layout, type.unit == "nanoseconds" ? format_duration(cost) : format_count(cost),
                    format_share(cost, total), process.pid == 0 ? "-" : std::to_string(process.pid),
                    end && *end >= start ? format_duration(*end - start) : "-",
                    process.exit_status ? std::to_string(*process.exit_status) : "-",
                    process.name.empty() ? "unknown" : printable(trim(process.name + " " + arguments[id])));
  }
  return text;
}

Json process_list(const Profile& profile) {
  const auto or_null = [](const auto& optional) { return optional ? Json(*optional) : Json(); };
  Json list = Json::array();
  for (const auto& [id, cost] : costliest_processes(profile)) {
    const Process& process = profile.processes[id];
    const bool has_parent = process.parent != no_id<ProcessId>;
    list.push_back({{"pid", process.pid},
                    {"parent", has_parent ? Json(profile.processes[process.parent].pid) : Json()},
                    {"name", process.name},
                    {"command", process.command},
                    {"cost", cost},
                    {"start_ns", process.lifetime.start},
                    {"end_ns", or_null(process.lifetime.end)},
                    {"exit_status", or_null(process.exit_status)}});
  }
  return list;
}

}  // namespace

std::string as_text(const Profile& profile, const Overview& overview, bool includes_callers) {
  const Overview::CodeCounts code = includes_callers ? overview.with_callers : overview.sampled;
  const RecordingInfo& info = profile.info;
  const RecordingStats& stats = profile.stats;
  const SampleCounts& samples = overview.samples;
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<14}{}\n", label, printable(value));
  };
  // Fields that the input format does not provide are left out.
  const auto line_if = [&](bool is_known, std::string_view label, const std::string& value) {
    if (is_known) line(label, value);
  };
  line("format", std::string(name_of(info.format)));
  line_if(!info.command.empty(), "command", shell_words(info.command));
  line_if(!info.events.empty(), "event", info.event_names());
  line_if(info.sampler == Sampler::ptrace, "sampler", "ptrace");
  line_if(info.frequency != 0, "rate", fmt::format("{} Hz", info.frequency));
  line_if(
      info.unwind != UnwindMethod::unknown, "unwinding",
      std::string(name_of(info.unwind)) +
          (info.stack_window == 0 ? "" : fmt::format(", with {} of stack", format_bytes(info.stack_window))));
  line_if(stats.duration != 0, "duration", format_duration(stats.duration));
  line_if(stats.paused != 0, "paused", format_duration(stats.paused));
  for (size_t i = 0; i < overview.totals.size(); ++i) {
    const ValueType& type = profile.value_types[i];
    line(i == 0 ? "values" : "",
         fmt::format("{}: {}{} {}", type.name, overview.totals[i] < 0 ? "-" : "",
                     format_count(static_cast<uint64_t>(std::abs(overview.totals[i]))), type.unit));
  }
  line_if(overview.processes != 0, "processes", format_count(overview.processes));
  line_if(overview.threads != 0, "threads", format_count(overview.threads));
  line("objects", format_count(code.objects));
  line("entries", format_count(code.entries));
  line_if(stats.mmap_events != 0, "mmap events", format_count(stats.mmap_events));
  line_if(stats.lost_events != 0, "lost events", format_count(stats.lost_events));
  line_if(stats.throttles != 0, "throttles", format_count(stats.throttles));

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
  line("lost", fmt::format("{:>9}", format_count(stats.lost_samples)));
  for (const std::string& limit : describe_limits(info, stats)) line("note", limit);
  if (overview.processes > 1) text += process_table(profile, overview);
  return text;
}

std::string as_json(const Profile& profile, const Overview& overview, bool includes_callers) {
  const Overview::CodeCounts code = includes_callers ? overview.with_callers : overview.sampled;
  const RecordingInfo& info = profile.info;
  const RecordingStats& stats = profile.stats;
  const SampleCounts& samples = overview.samples;
  Json reasons;
  for (const TruncationReason& reason : truncation_reasons) {
    reasons[std::string(reason.key)] = samples.with(reason.end);
  }
  Json values;
  for (size_t i = 0; i < overview.totals.size(); ++i) {
    values.push_back({{"name", profile.value_types[i].name},
                      {"unit", profile.value_types[i].unit},
                      {"total", overview.totals[i]}});
  }
  const Json json{
      {"format", name_of(info.format)},
      {"command", info.command},
      {"event", info.event_names()},
      {"frequency_hz", info.frequency},
      {"sampler", info.sampler == Sampler::ptrace ? "ptrace" : "perf"},
      {"unwind", name_of(info.unwind)},
      {"stack_size", info.stack_window},
      {"duration_ns", stats.duration},
      {"cpu_time_ns", stats.cpu_time},
      {"mode", includes_callers ? "callgraph" : "flat"},
      {"processes", overview.processes},
      {"costliest_processes", overview.processes > 1 ? process_list(profile) : Json::array()},
      {"threads", overview.threads},
      {"objects", code.objects},
      {"entries", code.entries},
      {"mmap_events", stats.mmap_events},
      {"lost_events", stats.lost_events},
      {"throttles", stats.throttles},
      {"value", values[profile.default_value]},
      {"values", values},
      {"samples", samples.recorded()},
      {"whole_stacks", samples.whole()},
      {"truncated_stacks", samples.truncated()},
      {"truncated_by_reason", reasons},
      {"unmapped_samples", samples.unmapped()},
      {"lost_samples", stats.lost_samples},
      {"includes_kernel", info.includes_kernel},
      {"notes", describe_limits(info, stats)},
  };
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace profgrind
