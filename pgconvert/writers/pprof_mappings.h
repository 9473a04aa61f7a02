// Places a profile's locations in pprof's mappings. Those of an imported profile stay as they were; for a
// recording, which keeps only file offsets, addresses are made up.
#pragma once

#include "pgconvert/analysis/report.h"

namespace profgrind {

// Whether the location still has one frame for each line that it was imported with. Those lines are then
// written in place of the frames, so that columns and the other tool's spellings are kept.
bool has_imported_lines(const Report& report, LocationId location);

class PprofMappings {
 public:
  explicit PprofMappings(const Report& report);

  // The main program's comes first.
  const Table<ImportedMappingId, ImportedMapping>& mappings() const { return mappings_; }
  // The mapping and the address. The mapping is no_id for code that is in no file.
  std::pair<ImportedMappingId, uint64_t> address_of(LocationId location) const;

 private:
  void add_recorded_modules();

  const Profile& profile_;
  Table<ImportedMappingId, ImportedMapping> mappings_;
  Table<ModuleId, ImportedMappingId> by_module_;
};

}  // namespace profgrind
