// What a profile from another tool holds beyond the code tables, in pprof's terms. Its lines take the place
// of debug information: symbolizing turns them into ordinary frames. The rest is kept so that pprof output
// loses nothing. Transforms work on the frames, and never need to update any of this.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/code_tables.h"
#include "model/value_type.h"

namespace profgrind {

enum class ImportedMappingId : uint32_t {};
enum class ImportedFunctionId : uint32_t {};
enum class LabelSetId : uint32_t {};

struct ImportedMapping {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  std::string file;
  std::string build_id;
  struct Detail {
    bool functions, file_names, line_numbers, inlined_frames;
  } has{};
};

struct ImportedFunction {
  std::string name;
  std::string system_name = {};
  std::string file = {};
  int64_t start_line = 0;

  bool operator==(const ImportedFunction&) const = default;

  // Profilers write a name in brackets, such as [libc.so.6], for code that they could not identify.
  PseudoFrame pseudo_frame() const {
    if (!name.starts_with('[') || !file.empty()) return PseudoFrame::none;
    return pseudo_frame_named(name) == PseudoFrame::none ? PseudoFrame::unknown : pseudo_frame_named(name);
  }
};

struct ImportedLine {
  ImportedFunctionId function{};
  int64_t line = 0;
  int64_t column = 0;

  bool operator==(const ImportedLine&) const = default;
};

struct ImportedLocation {
  ImportedMappingId mapping = no_id<ImportedMappingId>;
  uint64_t address = 0;
  std::vector<ImportedLine> lines = {};  // innermost first; empty if the other tool did not symbolize it
  bool is_folded = false;                // the linker has merged several functions at this address
  bool is_empty_stack = false;           // stands for the stack of a sample that has no location

  bool operator==(const ImportedLocation&) const = default;
};

struct Label {
  std::string key;
  std::string text = {};
  int64_t number = 0;
  std::string unit = {};

  auto operator<=>(const Label&) const = default;
};

// In a comparison, pprof marks the subtracted samples with this label.
inline const char* const base_label = "pprof::base";

struct ImportedHeader {
  std::optional<ValueType> period_type;
  int64_t period = 0;
  bool names_default_value = false;
  std::vector<std::string> comments;
  std::string documentation;
  // Regular expressions. A function that matches only the first is left out, with all that it calls.
  std::string drop_frames;
  std::string keep_frames;
};

struct Imported {
  Table<ImportedMappingId, ImportedMapping> mappings;
  Table<ImportedFunctionId, ImportedFunction> functions;
  Table<LocationId, std::optional<ImportedLocation>> locations;  // may be shorter than CodeTables::locations
  Table<LabelSetId, std::vector<Label>> label_sets;
  ImportedHeader header;

  // Null if the location was recorded and not imported.
  const ImportedLocation* find(LocationId id) const {
    return index_of(id) < locations.size() && locations[id] ? &*locations[id] : nullptr;
  }
  ImportedLocation* find(LocationId id) {
    return const_cast<ImportedLocation*>(std::as_const(*this).find(id));
  }
  std::span<const ImportedLine> lines_at(LocationId id) const {
    const ImportedLocation* location = find(id);
    return location == nullptr ? std::span<const ImportedLine>() : location->lines;
  }
  // `id` must be higher than all ids added before.
  void add(LocationId id, ImportedLocation location) {
    locations.resize(index_of(id));
    locations.add(std::move(location));
  }
};

}  // namespace profgrind
