#include "model/recording_limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "model/runtimes.h"

namespace profgrind {
namespace {

using Kind = Limit::Kind;

bool is_loss(const Limit& limit) {
  return limit.kind == Kind::rate_capped || limit.kind == Kind::counter_never_counted ||
         limit.kind == Kind::counter_shared || limit.kind == Kind::counter_missing ||
         limit.kind == Kind::out_of_descriptors || limit.kind == Kind::not_traced;
}

std::string describe(const Limit& limit) {
  const std::string time =
      fmt::format("{} of {}", format_duration(limit.amount), format_duration(limit.total));
  switch (limit.kind) {
    case Kind::kernel_left_out:
      return time + " of CPU time was spent in the kernel, and is left out by --no-kernel";
    case Kind::kernel_without_stacks:
      return time + " of CPU time was spent in the kernel, and has no calling stacks; --kernel records them";
    case Kind::unsampled_time:
      return "no sample covers " + time + " of CPU time, as happens in short threads and context switches";
    case Kind::off_cpu_time:
      return "the program was off the CPU, blocked or preempted, for " + time + "; --off-cpu shows where";
    case Kind::truncated_stacks:
      return fmt::format("{} of the stacks lack their outer frames, and appear under [truncated]",
                         format_share(limit.amount, limit.total));
    case Kind::rate_capped:
      return fmt::format(
          "{0} Hz is above the kernel's limit, so sampling at {1} Hz; for more, run 'sudo sysctl "
          "kernel.perf_event_max_sample_rate={0}'",
          limit.total, limit.amount);
    case Kind::unsampled_events:
      return fmt::format("the samples cover {} of {} {}, as threads ended between samples; raise -F",
                         format_count(limit.total - limit.amount), format_count(limit.total), limit.event);
    case Kind::counter_never_counted:
      return fmt::format(
          "the counter for {} opened but never counted, as happens in some virtual machines; use -e "
          "cpu-clock",
          limit.event);
    case Kind::counter_shared:
      return fmt::format(
          "{} had a counter for only {} of the time, so its total is too low; record fewer events at once",
          limit.event, format_share(limit.amount, limit.total));
    case Kind::counter_missing:
      return fmt::format("{} of {} have no counter for {}, so it is not sampled there", limit.amount,
                         format_count(limit.total, "CPU"), limit.event);
    case Kind::children_left_out:
      return fmt::format("{} that existed already {} left out", format_count(limit.amount, "child process"),
                         limit.amount == 1 ? "is" : "are");
    case Kind::not_traced:
      return fmt::format("{} not sampled, or only in part, as {} {}",
                         format_count(limit.amount, "process") + (limit.amount == 1 ? " was" : " were"),
                         limit.amount == 1 ? "it" : "each", limit.event);
    case Kind::fast_clock:
      return fmt::format(
          "{} of the samples were taken faster and weigh less, in order to catch short threads",
          format_share(limit.amount, limit.total));
    case Kind::kernel_without_functions:
      return "the kernel's own functions are not shown; that takes perf events and root";
    case Kind::out_of_descriptors:
      return fmt::format(
          "the collector ran out of file descriptors and could not read {}; raise 'ulimit -Hn'",
          format_count(limit.amount, "mapped file"));
    case Kind::unnamed_jit_code:
      return fmt::format("{} of the samples are in generated code without names; {}",
                         format_share(limit.amount, limit.total), advice_for_runtime(limit.event));
    case Kind::interpreted_code:
      return fmt::format("{} of the samples are in an interpreter, which hides the script's functions; {}",
                         format_share(limit.amount, limit.total), advice_for_runtime(limit.event));
  }
  return "";
}

}  // namespace

std::vector<std::string> describe_losses(const RecordingInfo& info, const RecordingStats& stats) {
  std::vector<std::string> lines;
  if (stats.lost_samples != 0) {
    lines.push_back(format_count(stats.lost_samples, "sample") + " lost");
    if (info.format == FileFormat::pgdata) {
      lines.back() += ", as the collector fell behind; lower -F or --stack-size, or raise 'ulimit -l'";
    }
  }
  if (stats.lost_events != 0) {
    lines.push_back(
        fmt::format("{} lost, so some code may be misnamed, or some waits wrong; raise 'ulimit -l'",
                    format_count(stats.lost_events, "mapping, process or switch event")));
  }
  if (stats.throttles != 0) {
    lines.push_back(
        fmt::format("the kernel throttled sampling {}; lower -F", format_count(stats.throttles, "time")));
  }
  for (const Limit& limit : stats.limits) {
    if (is_loss(limit)) lines.push_back(describe(limit));
  }
  return lines;
}

std::vector<std::string> describe_limits(const RecordingInfo& info, const RecordingStats& stats) {
  std::vector<std::string> lines = describe_losses(info, stats);
  if (!info.events.empty() && !info.includes_kernel &&
      std::ranges::count(stats.limits, Kind::kernel_left_out, &Limit::kind) == 0) {
    lines.emplace_back("only user space was recorded; time in the kernel is left out");
  }
  for (const Limit& limit : stats.limits) {
    if (!is_loss(limit)) lines.push_back(describe(limit));
  }
  if (stats.paused != 0) {
    lines.push_back(fmt::format("sampling was paused or delayed for {} of {}", format_duration(stats.paused),
                                format_duration(stats.duration)));
  }
  return lines;
}

std::string explain_empty(const RecordingInfo& info, const RecordingStats& stats, size_t thread_count) {
  if (info.format != FileFormat::pgdata) return "no samples: the profile is empty";
  if (stats.duration == 0) return "no samples: the recording was cut off at its start";
  if (stats.lost_samples != 0) return "no samples: all of them were lost";
  if (stats.paused >= stats.duration) {
    return "no samples: the recording ended before --delay had passed, or SIGUSR1 had ended --paused";
  }
  if (info.pid == 0) return "no samples: none of the processes ran for long enough";
  if (stats.mmap_events == 0) {
    return "no samples: the kernel lets only root profile a program that is set-user-id or unreadable";
  }

  const uint64_t interval = second / std::max<uint64_t>(info.frequency, 1);
  const std::string cpu_time = format_duration(stats.cpu_time);
  if (stats.duration > 50 * millisecond && stats.cpu_time < stats.duration / 10) {
    return fmt::format(
        "no samples: the program slept or waited, and used only {} of CPU time in {}; --off-cpu shows where",
        cpu_time, format_duration(stats.duration));
  }
  if (std::ranges::none_of(info.events,
                           [](const Event& event) { return event.value.role == ValueRole::cpu_time; })) {
    return fmt::format("no samples: the program caused too few {}", info.event_names());
  }
  if (stats.cpu_time < 10 * interval) {
    return fmt::format(
        "no samples: the program ran for only {}, with a sample due every {}; give it more work or raise -F",
        cpu_time, format_duration(interval));
  }
  if (stats.cpu_time < 2 * interval * thread_count) {
    return fmt::format(
        "no samples: the program's threads and processes ended before their first sample was due, after {}; "
        "raise -F",
        format_duration(interval));
  }
  return fmt::format("no samples: the program spent its {} of CPU time in the kernel; --kernel shows where",
                     cpu_time);
}

}  // namespace profgrind
