// Places a profile's locations in pprof's mappings. Those of an imported profile stay as they were; for a
// recording, which keeps only file offsets, addresses are made up.
#pragma once

#include "model/profile.h"

namespace profgrind {

class PprofMappings {
 public:
  explicit PprofMappings(const Profile& profile);

  // The main program's comes first.
  const Table<GivenMappingId, GivenMapping>& mappings() const { return mappings_; }
  // With no_id for code in no file.
  std::pair<GivenMappingId, uint64_t> place(LocationId location) const;

 private:
  void add_recorded_modules();

  const Profile& profile_;
  Table<GivenMappingId, GivenMapping> mappings_;
  Table<ModuleId, GivenMappingId> by_module_;
};

}  // namespace profgrind
