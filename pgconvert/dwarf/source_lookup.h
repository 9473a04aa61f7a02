// Finds the function, file and line of each of a set of addresses, including all inlined calls. Only the
// units that contain one of the addresses are read.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/table.h"
#include "pgconvert/dwarf/debug_file.h"

namespace profgrind {

enum class SourceFunctionId : uint32_t {};
enum class PathId : uint32_t {};

struct SourceFunction {
  std::string name;          // qualified, unless the linkage name is mangled
  std::string linkage_name;  // empty where the compiler gave none
  PathId file = no_id<PathId>;
  uint32_t line = 0;
  uint32_t column = 0;
  bool is_external = false;
  bool has_derived_name = false;  // `name` is built from its enclosing function, and replaces the symbol
  // These distinguish functions that have the same name and source position. They are never dereferenced.
  const void* declaration = nullptr;
  const void* declaring_unit = nullptr;
  ElfAddress code;  // the address of an out-of-line copy; 0 if none was seen
};

struct SourceFrame {
  SourceFunctionId function = no_id<SourceFunctionId>;  // assembly may have lines, but no functions
  PathId file = no_id<PathId>;
  uint32_t line = 0;
};

struct SourceAnswers {
  Table<PathId, std::string> paths;  // as the compiler wrote them
  Table<SourceFunctionId, SourceFunction> functions;
  std::vector<std::vector<SourceFrame>> chains;  // for each address, innermost first
  std::string problem;                           // why some chains are missing or incomplete
};

// `addresses` is sorted. `supplement` is null unless the file has a supplement link.
SourceAnswers look_up_sources(const ElfFile& file, const ElfFile* supplement,
                              std::span<const ElfAddress> addresses);

}  // namespace profgrind
