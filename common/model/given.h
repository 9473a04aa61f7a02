// What a profile from another tool says in pprof's terms, kept as it was so that it can be written again.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/table.h"
#include "model/value_type.h"

namespace profgrind {

enum class GivenMappingId : uint32_t {};
enum class GivenFunctionId : uint32_t {};
enum class GivenLocationId : uint32_t {};
enum class LabelSetId : uint32_t {};

struct GivenMapping {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  std::string file;
  std::string build_id;
  struct Detail {
    bool functions, file_names, line_numbers, inlined_frames;
  } has{};
};

struct GivenFunction {
  std::string name;
  std::string system_name = {};
  std::string file = {};
  int64_t start_line = 0;

  bool operator==(const GivenFunction&) const = default;
};

struct GivenLine {
  GivenFunctionId function{};
  int64_t line = 0;
  int64_t column = 0;

  bool operator==(const GivenLine&) const = default;
};

struct GivenLocation {
  GivenMappingId mapping = no_id<GivenMappingId>;
  uint64_t address = 0;
  std::vector<GivenLine> lines = {};  // innermost first; none if it is not symbolized
  bool is_folded = false;
  bool is_empty_stack = false;  // stands for a sample without any location

  bool operator==(const GivenLocation&) const = default;
};

struct Label {
  std::string key;
  std::string text = {};
  int64_t number = 0;
  std::string unit = {};

  auto operator<=>(const Label&) const = default;
};

// pprof marks the subtracted samples of a difference with it.
inline const char* const base_label = "pprof::base";

struct GivenNotes {
  std::optional<ValueType> period_type;
  int64_t period = 0;
  bool names_default_value = false;
  std::vector<std::string> comments;
  std::string documentation;
  // Regular expressions. A function that matches only the first is left out, with all that it calls.
  std::string drop_frames;
  std::string keep_frames;
};

struct Given {
  Table<GivenMappingId, GivenMapping> mappings;
  Table<GivenFunctionId, GivenFunction> functions;
  Table<GivenLocationId, GivenLocation> locations;
  Table<LabelSetId, std::vector<Label>> label_sets;
  GivenNotes notes;
};

}  // namespace profgrind
