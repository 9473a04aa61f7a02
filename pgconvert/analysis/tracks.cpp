#include "pgconvert/analysis/tracks.h"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "base/text.h"

namespace profgrind {
namespace {

// Imported profiles may know a name and no id.
using Identity = std::pair<uint32_t, std::string_view>;

Identity identity_of(uint32_t id, const std::string& name) {
  return {id, id == 0 ? std::string_view(name) : std::string_view()};
}

Table<ProcessId, ProcessTrackId> join_processes(const Profile& profile,
                                                Table<ProcessTrackId, ProcessTrack>& tracks) {
  std::map<Identity, ProcessTrackId> latest;
  Table<ProcessId, ProcessTrackId> track_of;
  for (const ProcessId id : profile.processes.ids()) {
    const Process& process = profile.processes[id];
    const auto [found, is_new] = latest.try_emplace(identity_of(process.pid, process.name));
    // If there is a gap between the lifetimes, the pid has been reused by another process.
    if (is_new || tracks[found->second].lifetime.end.value_or(UINT64_MAX) < process.lifetime.start) {
      found->second = tracks.add({id, process.lifetime});
    }
    tracks[found->second].row = id;
    tracks[found->second].lifetime.end = process.lifetime.end;
    track_of.add(found->second);
  }
  return track_of;
}

}  // namespace

Tracks::Tracks(const Profile& profile) : of_thread(profile.threads.size(), no_id<TrackId>) {
  const Table<ProcessId, ProcessTrackId> process_tracks = join_processes(profile, processes);
  Table<ThreadId, uint8_t> has_rows(profile.threads.size());
  for (const Row& row : profile.rows) has_rows[row.thread] = 1;
  // Within a process, the track for time that belongs to no known thread comes last.
  std::map<std::tuple<ProcessTrackId, bool, Identity>, std::vector<ThreadId>> groups;
  for (const ThreadId id : profile.threads.ids()) {
    const Thread& thread = profile.threads[id];
    groups[{process_tracks[thread.process], thread.tid == 0, identity_of(thread.tid, thread.name)}].push_back(
        id);
  }
  for (const auto& [key, rows] : groups) {
    if (std::ranges::none_of(rows, [&](ThreadId id) { return has_rows[id] != 0; })) continue;
    const Lifetime lifetime{profile.threads[rows.front()].lifetime.start,
                            profile.threads[rows.back()].lifetime.end};
    const TrackId track = threads.add({std::get<ProcessTrackId>(key), rows.back(), lifetime});
    for (const ThreadId id : rows) of_thread[id] = track;
  }
}

std::string label_of(const Profile& profile, const Track& track) {
  const Thread& thread = profile.threads[track.row];
  if (thread.tid != 0) return printable(trim(fmt::format("{} ({})", thread.name, thread.tid)));
  return thread.name.empty() ? "unknown thread" : printable(thread.name);
}

std::string command_of(const Process& process) {
  return printable(process.command.empty() ? process.name : shell_words(process.command));
}

Activities::Activities(const Profile& profile) : profile_(profile) {
  const std::vector<Event>& events = profile.info.events;
  const auto first_running = std::ranges::find(events, false, &Event::is_wait) - events.begin();
  running_event_ = profile.info.find_event(ValueRole::cpu_time).value_or(first_running);
  for (const StackNode& node : profile.code.stacks) {
    const PseudoFrame frame = profile.code.pseudo_frame_of(node.location);
    Activity activity = node.parent == no_id<StackId> ? Activity::running : of_stack_[node.parent];
    if (frame == PseudoFrame::kernel) activity = Activity::kernel;
    if (frame == PseudoFrame::unsampled || frame == PseudoFrame::lost) activity = Activity::unsampled;
    of_stack_.add(activity);
  }
}

Activity Activities::of(const TimedSample& timed) const {
  const std::vector<Event>& events = profile_.info.events;
  const uint8_t event = timed.sample.event;
  if (event < events.size() && events[event].is_wait()) return Activity::waiting;
  return event == running_event_ ? of_stack_[profile_.rows[timed.row].stack] : Activity::none;
}

Table<TrackId, std::vector<TimedSample>> samples_by_track(const Profile& profile,
                                                          const Table<ThreadId, TrackId>& track_of,
                                                          size_t track_count) {
  Table<TrackId, std::vector<TimedSample>> tracks(track_count);
  for (const TimedSample& timed : profile.timeline->samples) {
    tracks[track_of[profile.rows[timed.row].thread]].push_back(timed);
  }
  const auto time_of = [](const TimedSample& timed) { return timed.sample.time; };
  for (std::vector<TimedSample>& samples : tracks) {
    if (!std::ranges::is_sorted(samples, {}, time_of)) std::ranges::stable_sort(samples, {}, time_of);
  }
  return tracks;
}

std::vector<WaitPart> find_wait_parts(const RecordingInfo& info, std::span<const TimedSample> samples) {
  constexpr uint64_t time_rounding = 100'000;
  const std::optional<uint8_t> time_event = info.find_event(ValueRole::wait_time);
  const std::optional<uint8_t> count_event = info.find_event(ValueRole::wait_count);
  std::vector<WaitPart> parts(samples.size(), WaitPart::none);
  const TimedSample* last = nullptr;
  for (size_t i = 0; i < samples.size(); ++i) {
    const auto& [sample, row] = samples[i];
    if (sample.event != time_event || !sample.is_span() ||
        sample.length != static_cast<uint64_t>(sample.weight)) {
      continue;
    }
    // A span in which waits begin is directly followed by a sample that counts those waits.
    const bool is_counted = i + 1 < samples.size() && samples[i + 1].sample.event == count_event &&
                            samples[i + 1].sample.time == sample.time;
    const bool is_adjacent = last != nullptr && last->row == row &&
                             sample.time <= last->sample.time + last->sample.length + time_rounding;
    parts[i] = count_event && !is_counted && is_adjacent ? WaitPart::further : WaitPart::first;
    last = &samples[i];
  }
  return parts;
}

std::vector<Wait> find_waits(const Profile& profile, const Tracks& tracks) {
  const auto by_track = samples_by_track(profile, tracks.of_thread, tracks.threads.size());
  std::vector<Wait> waits;
  for (const TrackId track : by_track.ids()) {
    const std::vector<WaitPart> parts = find_wait_parts(profile.info, by_track[track]);
    for (size_t i = 0; i < parts.size(); ++i) {
      const auto& [sample, row] = by_track[track][i];
      if (parts[i] == WaitPart::first) waits.push_back({sample.time, 0, track, profile.rows[row].stack});
      if (parts[i] != WaitPart::none) waits.back().length += sample.length;
    }
  }
  return waits;
}

void keep_longest(std::vector<Wait>& waits, size_t count) {
  const auto end = waits.begin() + static_cast<ptrdiff_t>(std::min(count, waits.size()));
  std::ranges::partial_sort(
      waits, end, {}, [](const Wait& wait) { return std::tuple(~wait.length, wait.start, wait.track); });
  waits.erase(end, waits.end());
}

uint64_t sampling_interval(const RecordingInfo& info) {
  return info.frequency == 0 ? 1'000'000 : std::max<uint64_t>(1'000'000'000 / info.frequency, 1);
}

}  // namespace profgrind
