#include "model/sample_counts.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/clock.h"
#include "base/text.h"

namespace profgrind {

void SampleCounts::add(const Profile& profile) {
  const std::optional<size_t> count = profile.find_value("samples");
  for (size_t i = 0; i < profile.samples.size(); ++i) {
    if (profile.samples[i].is_base) continue;
    counts_[static_cast<size_t>(profile.samples[i].end)] +=
        count ? static_cast<uint64_t>(std::abs(profile.values_of(i)[*count])) : 1;
  }
}

uint64_t SampleCounts::recorded() const {
  return std::accumulate(counts_.begin(), counts_.end(), uint64_t{0});
}

std::string explain_empty(const Profile& profile) {
  const Totals& totals = profile.totals;
  if (profile.recording.format != "pgdata") return "no samples: the profile is empty";
  if (totals.duration == 0) return "no samples: the recording was cut off at its start";
  if (totals.lost_samples != 0) return "no samples: all of them were lost";
  if (totals.paused >= totals.duration) {
    return "no samples: the recording ended before --delay had passed, or SIGUSR1 had ended --paused";
  }
  if (totals.mmap_events == 0) {
    return "no samples: the kernel lets only root profile a program that is set-user-id or unreadable";
  }

  const uint64_t interval = second / std::max<uint64_t>(profile.recording.frequency, 1);
  const std::string duration = format_duration(totals.duration);
  const std::string cpu_time = format_duration(totals.cpu_time);
  if (totals.duration > 50 * millisecond && totals.cpu_time < totals.duration / 10) {
    return fmt::format(
        "no samples: the program slept or waited, and used only {} of CPU time in {}; --off-cpu shows where",
        cpu_time, duration);
  }
  const auto runs_all_the_time = [](const Event& event) {
    return event.value.name == "cpu" || event.value.name == "cycles";
  };
  if (std::ranges::none_of(profile.recording.events, runs_all_the_time)) {
    return fmt::format("no samples: the program caused too few {}", profile.recording.event_names());
  }
  if (totals.cpu_time < 10 * interval) {
    return fmt::format(
        "no samples: the program ran for only {}, with a sample due every {}; "
        "give it more work or raise -F",
        cpu_time, format_duration(interval));
  }
  if (totals.cpu_time < 2 * interval * profile.threads.size()) {
    return fmt::format(
        "no samples: the program's threads and processes ended before their first sample was "
        "due, after {}; raise -F",
        format_duration(interval));
  }
  return fmt::format("no samples: the program spent its {} of CPU time in the kernel; --kernel shows where",
                     cpu_time);
}

std::vector<std::string> describe_losses(const Profile& profile) {
  const Totals& totals = profile.totals;
  std::vector<std::string> lines;
  if (totals.lost_samples != 0 && profile.recording.format != "pgdata") {
    lines.push_back(format_count(totals.lost_samples, "sample") + " lost");
  } else if (totals.lost_samples != 0) {
    lines.push_back(
        fmt::format("{} lost, as the collector fell behind; lower -F or --stack-size, or raise "
                    "'ulimit -l'",
                    format_count(totals.lost_samples, "sample")));
  }
  if (totals.lost_events != 0) {
    lines.push_back(fmt::format("{} lost, so some code may be unknown or misnamed; raise 'ulimit -l'",
                                format_count(totals.lost_events, "mapping or process event")));
  }
  if (totals.throttles != 0) {
    lines.push_back(
        fmt::format("the kernel throttled sampling {}; lower -F", format_count(totals.throttles, "time")));
  }
  return lines;
}

}  // namespace profgrind
