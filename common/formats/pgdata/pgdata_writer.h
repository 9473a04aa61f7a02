// Writes a recording as .pgdata, chunk by chunk. Samples are encoded as they arrive and are not kept, so a
// long recording does not fill the memory.
#pragma once

#include <string>

#include "formats/pgdata/pgdata_chunks.h"
#include "formats/pgdata/pgdata_stacks.h"
#include "formats/pgdata/pgdata_tables.h"
#include "model/overview.h"
#include "model/sample_values.h"

namespace profgrind {

class PgdataWriter final : public SampleSink {
 public:
  // The recording's `info` must be complete.
  explicit PgdataWriter(Recording& recording);

  void add(const Sample& sample) override;
  bool has_new_samples() const { return !columns_[pgdata::sample_thread].written().empty(); }

  // Returns the next bytes of the file, with everything that was added to the recording since the last call.
  // The JIT functions are moved out of the recording.
  std::string take_chunk() { return take(false); }
  // Like `take_chunk`, but also appends the overview and the marker that the recording is complete.
  std::string take_last_chunk();
  // The totals and the counts of samples are always current. The rest is set by `take_last_chunk`.
  const Overview& overview() const { return overview_; }

  // Call it when the recording's stacks have got new ids. A stack that comes again is then written again.
  void forget_stacks() {
    stacks_.forget_stacks();
    counter_.forget_stacks();
  }

 private:
  std::string take(bool is_last);
  void add_section(pgdata::Section kind, const ByteWriter& contents);
  void add_samples();

  Recording& recording_;
  SampleValues values_;
  pgdata::ChunkWriter chunks_;
  pgdata::TableEncoder tables_;
  pgdata::StackEncoder stacks_;
  pgdata::ColumnWriters columns_;
  OverviewCounter counter_;
  Overview overview_;
  bool started_ = false;
  uint64_t last_tick_ = 0;
  pgdata::LastWeights last_weights_{};
};

}  // namespace profgrind
