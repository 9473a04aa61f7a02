// A recording is a series of samples: which thread was in which stack at which time. The samples stream into
// a SampleSink. Summing them produces a Profile.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/code_tables.h"
#include "model/processes.h"
#include "model/stack_end.h"
#include "model/value_type.h"

namespace profgrind {

// Something that was sampled, and what the weights of its samples measure.
struct Event {
  std::string name;
  ValueType value;

  bool is_wait() const { return value.role == ValueRole::wait_time; }
};

inline constexpr size_t most_events = 64;

enum class FileFormat : uint8_t {
  pgdata,
  perf_data,
  perfgrind,
  pprof,
  gperftools,
  folded,
  perf_script,
  jemalloc
};
std::string_view name_of(FileFormat format);

enum class UnwindMethod : uint8_t { unknown, none, dwarf, frame_pointers };
// As typed after --unwind, and as stored in .pgdata. Empty if unknown.
std::string_view name_of(UnwindMethod method);

enum class Sampler : uint8_t { perf_events, ptrace };

// How a recording was made.
struct RecordingInfo {
  FileFormat format = FileFormat::pgdata;  // the format of the file that it was read from
  std::vector<std::string> command = {};
  uint32_t pid = 0;  // 0 for a control group or a whole machine
  std::vector<Event> events = {};
  uint64_t frequency = 0;
  UnwindMethod unwind = UnwindMethod::unknown;
  uint64_t stack_window = 0;
  uint64_t start_time = 0;            // nanoseconds since the epoch
  uint8_t default_event = 0;          // the one that reports show first
  bool includes_kernel = false;       // time in the kernel is part of the totals
  bool has_kernel_stacks = false;     // that time was sampled, so it appears under its calling stacks
  bool has_kernel_functions = false;  // the samples carry the kernel's own call chains; not stored
  Sampler sampler = Sampler::perf_events;
  bool has_times = true;            // the samples have timestamps
  bool has_monotonic_times = true;  // the timestamps are on CLOCK_MONOTONIC, as in jitdump

  // Such as "cycles and cache-misses".
  std::string event_names() const;
  std::optional<uint8_t> find_event(ValueRole role) const;
  // Adds the two events of --off-cpu: the time of waits, and their number.
  void add_wait_events();
};

// Something that makes a recording less complete than a reader would assume. The numbers of the kinds are
// stored in .pgdata, and recording_limits.cpp has the message for each. The comment on each kind says what
// `amount` and `total` measure.
struct Limit {
  enum class Kind : uint8_t {
    kernel_left_out,        // CPU time
    kernel_without_stacks,  // CPU time
    unsampled_time,         // CPU time
    off_cpu_time,           // wall time
    truncated_stacks,       // samples
    rate_capped,            // the rate that was granted and the one that was asked for
    unsampled_events,       // occurrences of `event`
    counter_never_counted,
    counter_shared,      // the time for which `event` had a counter, and the CPU time
    counter_missing,     // CPUs
    children_left_out,   // processes
    out_of_descriptors,  // binaries
    unnamed_jit_code,    // samples; `event` is the runtime
    interpreted_code,    // samples; `event` is the runtime
    not_traced,          // processes; `event` has the reason
    fast_clock,          // samples
    kernel_without_functions,
  };
  static constexpr size_t kind_count = static_cast<size_t>(Kind::kernel_without_functions) + 1;

  Kind kind{};
  uint64_t amount = 0;
  uint64_t total = 0;
  std::string event = {};
};

// The totals that are measured in addition to the samples.
struct RecordingStats {
  uint64_t duration = 0;
  uint64_t cpu_time = 0;  // user and kernel mode
  uint64_t mmap_events = 0;
  uint64_t lost_samples = 0;
  uint64_t lost_events = 0;  // mappings, forks and execs
  uint64_t throttles = 0;
  uint64_t paused = 0;  // the part of the duration without sampling
  std::vector<Limit> limits = {};

  RecordingStats& operator+=(const RecordingStats& other);
};

// The fields in the order in which .pgdata stores them.
inline constexpr std::array stats_fields{&RecordingStats::duration,    &RecordingStats::cpu_time,
                                         &RecordingStats::mmap_events, &RecordingStats::lost_samples,
                                         &RecordingStats::lost_events, &RecordingStats::throttles,
                                         &RecordingStats::paused};

// A function that a JIT compiler announced. A perf map has no times, so the load time is known only as a
// lower and an upper bound.
struct JitFunction {
  ModuleId module{};
  FileOffset start;
  uint64_t size = 0;
  uint64_t sequence = 0;  // rises in the order of announcement
  uint64_t loaded_after = 0;
  uint64_t loaded_before = 0;
  std::string name;
};

// All data of a recording except its samples.
struct Recording {
  RecordingInfo info;
  RecordingStats stats;
  CodeTables code;
  Table<ProcessId, Process> processes;
  Table<ThreadId, Thread> threads;
  std::vector<JitFunction> jit_functions;
};

// One observation of a thread.
struct Sample {
  uint64_t time = 0;    // nanoseconds since the recording began
  int64_t weight = 0;   // in the unit of its event's value
  uint64_t length = 0;  // if not 0, the weight is spread evenly over a span of this length from `time` on
  StackId stack{};
  ThreadId thread{};
  StackEnd end = StackEnd::entry_point;
  uint8_t event = 0;  // index into RecordingInfo::events

  // A span is an amount of time that was measured, such as a wait. It is not counted as a sample.
  bool is_span() const { return length != 0; }
};

// Nanoseconds since the recording began. The end is excluded.
struct TimeRange {
  uint64_t start = 0;
  uint64_t end = 0;

  bool contains(uint64_t time) const { return start <= time && time < end; }
};

class SampleSink {
 public:
  virtual ~SampleSink() = default;
  // The stack and thread that the sample refers to must already be in the recording.
  virtual void add(const Sample& sample) = 0;
};

}  // namespace profgrind
