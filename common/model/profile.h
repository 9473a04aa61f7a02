// Profile is the one model that every reader fills and every report reads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/small_vector.h"
#include "base/table.h"
#include "model/address.h"
#include "model/build_identity.h"
#include "model/given.h"
#include "model/stack_end.h"

namespace profgrind {

enum class ModuleId : uint32_t {};
enum class SymbolId : uint32_t {};
enum class LocationId : uint32_t {};
enum class StackId : uint32_t {};
enum class ThreadId : uint32_t {};
enum class SourceFileId : uint32_t {};
enum class FunctionId : uint32_t {};
enum class FrameId : uint32_t {};

// The numbers are stored in .pgdata.
enum class ModuleKind : uint8_t {
  file,
  vdso,
  anonymous,  // one process's generated code; offsets into it are runtime addresses
  invented,   // holds [truncated], [unknown], [kernel] and [preempted]
};

struct Module {
  ModuleKind kind = ModuleKind::file;
  std::string path;
  BuildIdentity identity;
  std::vector<Segment> segments;  // empty if the file could not be read while recording
  bool had_symtab = false;        // the stored names are as good as a debug file's
};

// A run of code that belongs to one function, as the symbol table had it while recording.
struct Symbol {
  ModuleId module{};
  FileOffset start;
  FileOffset owner;      // the start of the function; differs from `start` for .cold and other pieces
  std::string name;      // as linked; empty where no symbol covers the code
  bool is_part = false;  // a .part piece, which its own function reaches by a call

  // The file could not be read when the code was hit.
  bool is_unresolved() const { return start.value == 0 && name.empty(); }
};

using Frames = SmallVector<FrameId, 2>;

struct Location {
  SymbolId symbol{};
  FileOffset offset;
  bool is_call = false;  // `offset` is a return address minus 1: the last byte of a call
  GivenLocationId given = no_id<GivenLocationId>;

  // Filled by symbolizing:
  Frames frames = {};  // innermost first
  bool in_part = false;
  bool is_as_given = false;  // `frames` says just what the given lines say
};

struct StackNode {
  StackId parent{};  // no_id at a root; otherwise lower than this node's id
  LocationId location{};
};

// A thread under one name. Renaming and exec start a new row. What is unknown is 0 or empty.
struct Thread {
  uint32_t pid = 0;
  uint32_t tid = 0;
  std::string name;
  std::string process_name = {};

  auto operator<=>(const Thread&) const = default;
};

struct Sample {
  uint64_t time = 0;  // nanoseconds since the recording began
  StackId stack{};
  ThreadId thread{};
  StackEnd end = StackEnd::entry_point;
  uint8_t event = 0;
  bool is_base = false;  // of the profile that was subtracted; its values are negated
  LabelSetId labels = no_id<LabelSetId>;
};

// Something that was sampled, and what its periods measure.
struct Event {
  std::string name;
  ValueType value;

  // Its samples are spans of time off the CPU. They start at the sample's time, and count as no sample.
  bool is_wait() const { return value.name == "wait"; }
};

inline constexpr size_t most_events = 64;

// A function that a JIT compiler announced. A perf map has no times, so they are known only as bounds.
struct JitFunction {
  ModuleId module{};
  FileOffset start;
  uint64_t size = 0;
  uint64_t sequence = 0;  // rises in the order of announcement
  uint64_t loaded_after = 0;
  uint64_t loaded_before = 0;
  std::string name;
};

struct Function {
  std::string name;
  std::string linkage_name;
  ModuleId module{};
  SourceFileId file = no_id<SourceFileId>;
  uint32_t line = 0;
  ElfAddress entry;                 // 0 where unknown
  std::string type_arguments = {};  // as in the source; Rust's older mangling has only a hash of them
  bool is_placeholder = false;      // stands for all code of a file that could not be read

  // A virtual destructor has a second symbol that also frees the object, and demangles alike.
  bool is_deleting_destructor() const { return linkage_name.ends_with("D0Ev"); }
};

struct SourceFile {
  std::string path;
  bool is_from_binary = false;  // debug information names it, and not just an imported profile
};

// A place in a function, as exact as the chosen detail.
struct Frame {
  FunctionId function{};
  SourceFileId file = no_id<SourceFileId>;
  uint32_t line = 0;
  ElfAddress instruction;

  using Key = std::tuple<FunctionId, SourceFileId, uint32_t, uint64_t>;
  Key key() const { return {function, file, line, instruction.value}; }
};

// How the profile was taken.
struct Recording {
  std::vector<std::string> command;
  uint32_t pid = 0;
  std::vector<Event> events;
  uint64_t frequency = 0;
  std::string unwind;
  uint64_t stack_window = 0;
  uint64_t start_time = 0;  // nanoseconds since the epoch
  bool includes_kernel = false;
  std::string format = "pgdata";    // of the file that it was read from
  bool has_times = true;            // its samples do
  bool has_monotonic_times = true;  // by the clock that jitdump uses

  // Such as "cycles and cache-misses".
  std::string event_names() const;
};

// What was counted beside the samples.
struct Totals {
  uint64_t duration = 0;
  uint64_t cpu_time = 0;  // user and kernel mode
  uint64_t mmap_events = 0;
  uint64_t lost_samples = 0;
  uint64_t lost_events = 0;  // mappings, forks and execs
  uint64_t throttles = 0;
  uint64_t paused = 0;  // the part of the duration without sampling
};

// In the order of .pgdata.
inline constexpr std::array totals_fields{&Totals::duration,     &Totals::cpu_time,    &Totals::mmap_events,
                                          &Totals::lost_samples, &Totals::lost_events, &Totals::throttles,
                                          &Totals::paused};

struct Profile {
  Recording recording;
  Totals totals;

  Table<ModuleId, Module> modules;
  Table<SymbolId, Symbol> symbols;
  Table<LocationId, Location> locations;
  Table<StackId, StackNode> stacks;
  Table<ThreadId, Thread> threads;
  std::vector<JitFunction> jit_functions;
  Given given;
  bool is_sum = false;  // of several profiles
  bool has_folded_input = false;

  std::vector<ValueType> value_types;
  size_t default_value = 0;
  std::vector<Sample> samples;
  std::vector<int64_t> values;  // one for each sample and value type

  // Filled by symbolizing:
  Table<SourceFileId, SourceFile> source_files;
  Table<FunctionId, Function> functions;
  Table<FrameId, Frame> frames;

  std::span<const int64_t> values_of(size_t sample) const {
    return std::span(values).subspan(sample * value_types.size(), value_types.size());
  }
  std::span<int64_t> values_of(size_t sample) {
    return std::span(values).subspan(sample * value_types.size(), value_types.size());
  }
  ModuleId module_of(LocationId location) const { return symbols[locations[location].symbol].module; }

  // Null unless the profile came with names for it.
  const GivenLocation* given_names(const Location& location) const {
    const bool has_names =
        location.given != no_id<GivenLocationId> && !given.locations[location.given].lines.empty();
    return has_names ? &given.locations[location.given] : nullptr;
  }
  std::optional<size_t> find_value(std::string_view name) const;

  // A recording has a value for each event, then `wall` if one of them is the wait, and last `samples`.
  void set_events(std::vector<Event> events);
  void add_recorded_sample(const Sample& sample, int64_t period, int64_t count = 1);

  // Throws Error on overflow.
  void add_values(size_t sample, std::span<const int64_t> more);

  // `keep` gets each sample and its values, and may change them.
  template <class Keep>
  void keep_samples(Keep keep) {
    size_t kept = 0;
    for (size_t i = 0; i < samples.size(); ++i) {
      if (!keep(samples[i], values_of(i))) continue;
      if (kept != i) std::ranges::copy(values_of(i), values_of(kept).begin());
      samples[kept++] = samples[i];
    }
    samples.resize(kept);
    values.resize(kept * value_types.size());
  }

  // The sides of a comparison that have it in some sample's stack, or 0. Without a base, all are the input's.
  enum Side : uint8_t { input_side = 1, base_side = 2, both_sides = 3 };
  Table<LocationId, uint8_t> sampled_locations() const;
  Table<FrameId, uint8_t> sampled_frames() const;

  // Gives each thread the name that the main thread of its process had.
  void name_processes();
  // Throws Error unless every sum of values fits in 64 bits.
  void check_sums() const;
};

}  // namespace profgrind
