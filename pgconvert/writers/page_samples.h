// Encodes the samples of the HTML report page. pgconvert/page/samples.js reads them and documents the
// encoding.
#pragma once

#include "base/byte_writer.h"
#include "pgconvert/analysis/report.h"
#include "pgconvert/analysis/tracks.h"

namespace profgrind {

// `nodes` has the number of each stack's node. If the report is filtered, the samples from before the filters
// follow, without stacks, since shares are relative to them.
void encode_page_samples(const Report& report, const Tracks& tracks, const Table<StackId, uint32_t>& nodes,
                         ByteWriter& out);

}  // namespace profgrind
