// Writes the Firefox Profiler's processed format. Its times are in milliseconds.
#include <fmt/core.h>

#include <map>

#include "base/gzip.h"
#include "base/text.h"
#include "model/sample_values.h"
#include "pgconvert/analysis/tracks.h"
#include "pgconvert/writers/firefox_tables.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {
namespace {

using nlohmann::json;

// The first version in which threads share their stacks. The viewer upgrades it to its own.
constexpr int processed_format_version = 60;
constexpr int gecko_format_version = 32;
constexpr std::string_view firefox_signature = R"({"meta":{"importedFrom":"profgrind",)";
constexpr size_t most_wait_markers = 20'000;

template <class Number>
double to_milliseconds(Number nanoseconds) {
  return static_cast<double>(nanoseconds) / 1e6;
}

struct FirefoxSample {
  uint64_t time = 0;
  NodeId node{};
  int64_t weight = 0;  // of the value that is shown
  int64_t cpu_time = 0;
};

// The longest piece that a span is cut into: a thousandth of the recording, or more if that would give too
// many pieces.
uint64_t longest_piece(const Profile& profile, const std::vector<TimedSample>& samples) {
  constexpr uint64_t most_pieces = 10'000;
  const TimeRange range = profile.timeline->range;
  uint64_t length = 0;
  for (const TimedSample& timed : samples) length += timed.sample.length / most_pieces;
  return std::max({sampling_interval(profile.info), (range.end - range.start) / 1000, length});
}

// The viewer has no spans. Each becomes several samples, so that a selected range gets its part.
std::vector<FirefoxSample> timed_samples(const Report& report, const std::vector<TimedSample>& recorded) {
  const Profile& profile = report.profile;
  const uint64_t step = longest_piece(profile, recorded);
  const std::optional<uint8_t> cpu_event = profile.info.find_event(ValueRole::cpu_time);
  const SampleValues values(profile.info.events);
  std::vector<int64_t> sums(values.types().size());
  std::vector<FirefoxSample> samples;
  const std::vector<WaitPart> wait_parts = find_wait_parts(profile.info, recorded);
  for (size_t index = 0; index < recorded.size(); ++index) {
    const auto& [sample, row] = recorded[index];
    std::ranges::fill(sums, 0);
    values.add(sample, sums);
    const int64_t weight = sums[report.settings.value];
    const int64_t cpu_time = sample.event == cpu_event ? sample.weight : 0;
    const NodeId node = report.tree().node_of[profile.rows[row].stack];
    // A wait with a weight of 0 is kept to show where the thread was blocked, unless it is too short to see.
    const bool is_long_wait = wait_parts[index] != WaitPart::none && sample.length >= step;
    if (weight == 0 && cpu_time == 0 && !is_long_wait) continue;
    const uint64_t count = 1 + sample.length / step;
    for (uint64_t i = 0; i < count; ++i) {
      const auto piece_of = [&](int64_t whole) {
        return whole / static_cast<int64_t>(count) + (i < static_cast<uint64_t>(whole) % count ? 1 : 0);
      };
      samples.push_back(
          {sample.time + sample.length / count * i, node, piece_of(weight), piece_of(cpu_time)});
    }
  }
  std::ranges::stable_sort(samples, {}, &FirefoxSample::time);
  return samples;
}

// Without a timeline, each sum is a sample at time 0.
Table<TrackId, std::vector<FirefoxSample>> samples_of_tracks(const Report& report, const Tracks& tracks) {
  const Profile& profile = report.profile;
  Table<TrackId, std::vector<FirefoxSample>> samples;
  if (profile.timeline) {
    for (const auto& recorded : samples_by_track(profile, tracks.of_thread, tracks.threads.size())) {
      samples.add(timed_samples(report, recorded));
    }
    return samples;
  }
  samples.resize(tracks.threads.size());
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    const Row& row = profile.rows[i];
    const int64_t weight = profile.values_of(i)[report.settings.value];
    if (weight != 0) {
      samples[tracks.of_thread[row.thread]].push_back({0, report.tree().node_of[row.stack], weight});
    }
  }
  return samples;
}

bool has_cpu_deltas(const Profile& profile) {
  return profile.timeline && profile.info.find_event(ValueRole::cpu_time);
}

json sample_table(const Report& report, const std::vector<FirefoxSample>& samples) {
  const std::string& unit = report.profile.value_types[report.settings.value].unit;
  const std::optional<double> scale = nanoseconds_in(unit);
  FirefoxTable rows{"stack", "timeDeltas", "weight", "threadCPUDelta"};
  uint64_t last_time = 0;
  for (const FirefoxSample& sample : samples) {
    rows.add(index_of(sample.node), to_milliseconds(sample.time - std::exchange(last_time, sample.time)),
             scale ? json(to_milliseconds(*scale * static_cast<double>(sample.weight))) : json(sample.weight),
             sample.cpu_time);
  }
  json table = rows.take();
  if (!has_cpu_deltas(report.profile)) table.erase("threadCPUDelta");
  table["weightType"] = scale ? "tracing-ms" : unit == "bytes" ? "bytes" : "samples";
  return table;
}

Table<TrackId, FirefoxTable> wait_markers(const Report& report, const Tracks& tracks) {
  constexpr int interval_phase = 1;
  Table<TrackId, FirefoxTable> markers(tracks.threads.size(),
                                       {"name", "startTime", "endTime", "phase", "category", "data"});
  if (!report.profile.timeline) return markers;
  std::vector<Wait> waits = find_waits(report.profile, tracks);
  if (waits.size() > most_wait_markers) {
    report.console.note(fmt::format("only the longest {} of {} have markers", format_count(most_wait_markers),
                                    format_count(waits.size(), "wait")));
    keep_longest(waits, most_wait_markers);
  }
  std::ranges::stable_sort(waits, {}, &Wait::start);
  for (const Wait& wait : waits) {
    const json cause{{"stack", index_of(report.tree().node_of[wait.stack])}};
    markers[wait.track].add(
        firefox_wait_name, to_milliseconds(wait.start), to_milliseconds(wait.start + wait.length),
        interval_phase, static_cast<int>(FirefoxCategory::waiting), json{{"type", "Wait"}, {"cause", cause}});
  }
  return markers;
}

json describe_thread(const Profile& profile, const Tracks& tracks, const Track& track) {
  const Thread& thread = profile.threads[track.row];
  const ProcessTrack& process_track = tracks.processes[track.process];
  const Process& process = profile.processes[process_track.row];
  const auto start_of = [&](const Lifetime& life) {
    return profile.timeline ? to_milliseconds(life.start) : 0;
  };
  const auto end_of = [&](const Lifetime& life) {
    return profile.timeline && life.end ? json(to_milliseconds(*life.end)) : json();
  };
  return {{"name", thread.name.empty() ? label_of(profile, track) : printable(thread.name)},
          {"tid", thread.tid},
          {"isMainThread", thread.tid == process.pid},
          {"registerTime", start_of(track.lifetime)},
          {"unregisterTime", end_of(track.lifetime)},
          {"processName", printable(process.name)},
          {"pid", std::to_string(process.pid)},
          {"processType", "default"},
          {"processStartupTime", start_of(process_track.lifetime)},
          {"processShutdownTime", end_of(process_track.lifetime)},
          {"pausedRanges", json::array()}};
}

// The viewer tells threads apart by their ids alone. Ids can be unknown, or used again.
void make_ids_unique(json& threads) {
  std::map<uint32_t, size_t> uses;
  for (json& thread : threads) {
    const uint32_t tid = thread["tid"];
    if (const size_t use = uses[tid]++; use != 0) thread["tid"] = fmt::format("{}.{}", tid, use);
  }
}

json describe_recording(const Report& report) {
  const Profile& profile = report.profile;
  json meta{{"version", gecko_format_version},
            {"preprocessedProfileVersion", processed_format_version},
            {"product", printable(report.header.title)},
            {"interval", to_milliseconds(sampling_interval(profile.info))},
            {"startTime", to_milliseconds(profile.info.start_time)},
            {"processType", 0},
            {"stackwalk", 1},
            {"symbolicated", true},
            {"symbolicationNotSupported", true},
            {"usesOnlyOneStackType", true},
            {"sourceCodeIsNotOnSearchfox", true}};
  if (profile.timeline) {
    meta["profilingStartTime"] = to_milliseconds(profile.timeline->range.start);
    meta["profilingEndTime"] = to_milliseconds(profile.timeline->range.end);
  }
  if (has_cpu_deltas(profile)) {
    meta["sampleUnits"] = {{"time", "ms"}, {"eventDelay", "ms"}, {"threadCPUDelta", "ns"}};
  }
  // In the order of FirefoxCategory.
  for (const auto& [name, color] :
       {std::pair{"Other", "grey"}, {"User", "yellow"}, {"Kernel", "orange"}, {"Waiting", "lightblue"}}) {
    meta["categories"].push_back(
        {{"name", name}, {"color", color}, {"subcategories", json::array({"Other"})}});
  }
  meta["markerSchema"].push_back({{"name", "Wait"},
                                  {"description", "The thread was off the CPU."},
                                  {"display", {"marker-chart", "marker-table", "timeline-overview"}},
                                  {"fields", json::array()}});
  json entries = json::array();
  for (const std::string& line : describe_profile(report)) {
    entries.push_back({{"label", ""}, {"format", "string"}, {"value", line}});
  }
  meta["extra"].push_back({{"label", "profgrind"}, {"entries", entries}});
  return meta;
}

}  // namespace

std::string write_firefox(const Report& report) {
  const Tracks tracks(report.profile);
  const Table<TrackId, std::vector<FirefoxSample>> samples = samples_of_tracks(report, tracks);
  Table<TrackId, FirefoxTable> markers = wait_markers(report, tracks);
  json file{{"threads", json::array()}};
  for (const TrackId id : tracks.threads.ids()) {
    json& thread = file["threads"].emplace_back(describe_thread(report.profile, tracks, tracks.threads[id]));
    thread["samples"] = sample_table(report, samples[id]);
    thread["markers"] = markers[id].take();
  }
  make_ids_unique(file["threads"]);
  add_firefox_tables(report, file);
  // Objects are written in the order of their keys, so the signature has to be put first by hand.
  const auto members_of = [](const json& object) {
    return object.dump(-1, ' ', false, json::error_handler_t::replace).substr(1);
  };
  return gzip(
      fmt::format("{}{},{}", firefox_signature, members_of(describe_recording(report)), members_of(file)));
}

bool is_firefox_output(const ExistingFile& file) {
  return file.head.starts_with(firefox_signature);
}

}  // namespace profgrind
