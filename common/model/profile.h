// A profile holds the sums of samples, by stack and thread. Every report is made from a profile.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/small_vector.h"
#include "model/imported.h"
#include "model/recording.h"
#include "model/timeline.h"

namespace profgrind {

enum class SourceFileId : uint32_t {};
enum class FunctionId : uint32_t {};
enum class FrameId : uint32_t {};

// The key of a sum of samples. Its values are in `Profile::values`.
struct Row {
  StackId stack{};
  ThreadId thread{};
  StackEnd end = StackEnd::entry_point;
  bool is_base = false;  // the row is from the subtracted profile, so its values are negated
  uint16_t run = 0;      // in a comparison, the index of the row's input file within its side
  LabelSetId labels = no_id<LabelSetId>;

  using Key = std::tuple<StackId, ThreadId, StackEnd, bool, uint16_t, LabelSetId>;
  Key key() const { return {stack, thread, end, is_base, run, labels}; }
  bool operator==(const Row&) const = default;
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
  PseudoFrame pseudo = PseudoFrame::none;

  // A virtual destructor has a second symbol that also frees the object, and demangles to the same name.
  bool is_deleting_destructor() const { return linkage_name.ends_with("D0Ev"); }
};

struct SourceFile {
  std::string path;
  bool is_from_binary = false;  // debug information names it, and not just an imported profile
};

// A position in a function, as precise as the chosen level of detail.
struct Frame {
  FunctionId function{};
  SourceFileId file = no_id<SourceFileId>;
  uint32_t line = 0;
  ElfAddress instruction;

  using Key = std::tuple<FunctionId, SourceFileId, uint32_t, uint64_t>;
  Key key() const { return {function, file, line, instruction.value}; }
};

using Frames = SmallVector<FrameId, 2>;

struct SymbolizedLocation {
  Frames frames;         // innermost first; all but the last were inlined
  bool in_part = false;  // it lies in a piece that the compiler split off as `f.part`
};

struct Profile {
  RecordingInfo info;
  RecordingStats stats;
  CodeTables code;
  Table<ProcessId, Process> processes;
  Table<ThreadId, Thread> threads;
  Imported imported;
  bool is_sum = false;  // the profile is the sum of several profiles
  bool has_folded_input = false;
  bool has_unnamed_value = false;    // folded stacks without a header do not say what their numbers are
  std::vector<std::string> remarks;  // notes that reports must show to explain a comparison's numbers

  std::vector<ValueType> value_types;
  size_t default_value = 0;
  std::vector<Row> rows;
  std::vector<int64_t> values;  // one for each row and value type
  // In a comparison, `values` as they were before they were averaged or normalized. Otherwise empty.
  std::vector<int64_t> measured_values;
  std::optional<Timeline> timeline;  // only of a single recording, and only if it was asked for

  // Filled by symbolizing:
  Table<SourceFileId, SourceFile> source_files;
  Table<FunctionId, Function> functions;
  Table<FrameId, Frame> frames;
  Table<LocationId, SymbolizedLocation> symbolized;

  std::span<const int64_t> values_of(size_t sample) const {
    return std::span(values).subspan(sample * value_types.size(), value_types.size());
  }
  std::span<int64_t> values_of(size_t sample) {
    return std::span(values).subspan(sample * value_types.size(), value_types.size());
  }
  const Process& process_of(ThreadId thread) const { return processes[threads[thread].process]; }

  const Frames& frames_at(LocationId location) const { return symbolized[location].frames; }
  PseudoFrame pseudo_frame_at(LocationId location) const {
    const std::span<const ImportedLine> lines = imported.lines_at(location);
    return lines.empty() ? code.pseudo_frame_of(location)
                         : imported.functions[lines.back().function].pseudo_frame();
  }
  std::optional<size_t> find_value(std::string_view name) const;
  std::optional<size_t> find_value(ValueRole role) const;

  // Throws Error on overflow.
  void add_values(size_t sample, std::span<const int64_t> more);

  // `keep` is called with each row and its values, may change them, and returns whether the row stays.
  template <class Keep>
  void keep_rows(Keep keep) {
    size_t kept = 0;
    std::vector<uint32_t> new_rows(timeline ? rows.size() : 0, Timeline::dropped_row);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!keep(rows[i], values_of(i))) continue;
      if (kept != i) {
        std::ranges::copy(values_of(i), values_of(kept).begin());
        if (!measured_values.empty()) {
          std::copy_n(&measured_values[i * value_types.size()], value_types.size(),
                      &measured_values[kept * value_types.size()]);
        }
      }
      if (timeline) new_rows[i] = static_cast<uint32_t>(kept);
      rows[kept++] = rows[i];
    }
    if (timeline && kept != rows.size()) timeline->renumber(new_rows);
    rows.resize(kept);
    values.resize(kept * value_types.size());
    if (!measured_values.empty()) measured_values.resize(values.size());
  }

  // The functions below return, for each location or frame, the sides of a comparison whose stacks contain
  // it, or 0. Without a base, all samples count as the input's.
  enum Side : uint8_t { input_side = 1, base_side = 2, both_sides = 3 };
  Table<LocationId, uint8_t> sampled_locations() const;
  Table<FrameId, uint8_t> sampled_frames() const;

  // Throws Error unless every sum of values fits in 64 bits.
  void check_sums() const;
};

}  // namespace profgrind
