// Symbolizes the locations of one module. It changes nothing that is shared, so modules can run in parallel.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/small_vector.h"
#include "model/profile.h"
#include "pgconvert/symbolize/file_search.h"
#include "pgconvert/symbolize/settings.h"

namespace profgrind {

// The ids of functions and files refer to this result's tables, not to the profile's.
struct SymbolizedModule {
  struct ResolvedLocation {
    SmallVector<Frame, 1> frames;  // innermost first
    bool in_part = false;
  };
  enum class Missing { nothing, debug_information, file, same_build, elf_header };

  Table<FunctionId, Function> functions;
  Table<SourceFileId, SourceFile> files;
  std::vector<ResolvedLocation> locations;  // in the order in which they were asked for
  std::string binary_path;                  // where the code was found, if it was looked for
  Missing missing = Missing::nothing;
  std::string problem;  // why debug information that was found could not be used
};

SymbolizedModule symbolize_module(const Profile& profile, ModuleId module,
                                  std::span<const LocationId> locations, const SymbolizeSettings& settings,
                                  FileSearch& search);

}  // namespace profgrind
