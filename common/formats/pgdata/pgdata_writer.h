// Turns a growing profile into the bytes of a .pgdata file, chunk by chunk.
#pragma once

#include <string>

#include "formats/pgdata/pgdata_chunks.h"
#include "formats/pgdata/pgdata_stacks.h"
#include "model/overview.h"

namespace profgrind {

class PgdataWriter {
 public:
  explicit PgdataWriter(Profile& profile) : profile_(profile), stacks_(profile) {}

  // The next bytes of the file: all that the profile has gained since the last call. Samples and JIT
  // functions are taken out of the profile, so that a long recording does not fill the memory.
  std::string take_chunk() { return take(false); }
  // The same, then the overview and the mark that the recording is complete.
  std::string take_last_chunk();
  // Of the whole recording, once the last chunk has been taken.
  const Overview& overview() const { return overview_; }

 private:
  std::string take(bool is_last);
  void add_section(pgdata::Section kind, const ByteWriter& contents);
  ByteWriter recording() const;
  ByteWriter totals() const;
  void add_modules();
  void add_threads();
  void add_samples();
  void add_jit_functions();

  Profile& profile_;
  pgdata::ChunkWriter chunks_;
  pgdata::StackEncoder stacks_;
  OverviewCounter counter_;
  Overview overview_;
  bool started_ = false;
  uint32_t module_count_ = 0;
  uint32_t thread_count_ = 0;
  uint64_t last_pid_ = 0;
  uint64_t last_tick_ = 0;
  std::array<uint64_t, most_events> last_periods_{};
};

}  // namespace profgrind
