// Groups the model's rows into tracks: threads and processes as a user knows them. The model starts new rows
// at `exec`, and a track joins those rows again.
#pragma once

#include <string>

#include "model/profile.h"

namespace profgrind {

enum class ProcessTrackId : uint32_t {};
enum class TrackId : uint32_t {};

struct ProcessTrack {
  ProcessId row;  // the last program that it ran
  Lifetime lifetime;
};

struct Track {
  ProcessTrackId process;
  ThreadId row;  // the thread's last row
  Lifetime lifetime;
};

struct Tracks {
  explicit Tracks(const Profile& profile);

  Table<ProcessTrackId, ProcessTrack> processes;
  Table<TrackId, Track> threads;       // only threads that have samples, ordered by process
  Table<ThreadId, TrackId> of_thread;  // no_id for a thread that has no track
};

// Returns a label such as "worker (4711)". This function and the next escape control characters.
std::string label_of(const Profile& profile, const Track& track);
// The command line, or the name where that is unknown.
std::string command_of(const Process& process);

// What a thread was doing in a sample.
enum class Activity : uint8_t {
  running,
  kernel,
  unsampled,  // running, in an unknown mode
  waiting,
  none,  // the sample is of an additional event, and does not measure time
};

class Activities {
 public:
  explicit Activities(const Profile& profile);

  Activity of(const TimedSample& timed) const;

 private:
  const Profile& profile_;
  size_t running_event_;
  Table<StackId, Activity> of_stack_;
};

// The timeline's samples by track, each in the order of time. The profile must have a timeline.
Table<TrackId, std::vector<TimedSample>> samples_by_track(const Profile& profile,
                                                          const Table<ThreadId, TrackId>& track_of,
                                                          size_t track_count);

// Which part of a wait a sample is. A long wait is recorded in pieces. Frequent short waits are recorded as
// sums, which belong to no single wait.
enum class WaitPart : uint8_t { none, first, further };

// `samples` are those of one track, in time order.
std::vector<WaitPart> find_wait_parts(const RecordingInfo& info, std::span<const TimedSample> samples);

// One stretch of time off the CPU.
struct Wait {
  uint64_t start = 0;
  uint64_t length = 0;
  TrackId track{};
  StackId stack{};
};

// The profile must have a timeline.
std::vector<Wait> find_waits(const Profile& profile, const Tracks& tracks);
// Keeps the `count` longest waits, sorted longest first.
void keep_longest(std::vector<Wait>& waits, size_t count);

// The time between a running thread's samples, in nanoseconds. It is 1 ms where the rate is unknown.
uint64_t sampling_interval(const RecordingInfo& info);

}  // namespace profgrind
