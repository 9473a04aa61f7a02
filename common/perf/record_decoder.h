// Decodes the kernel's perf_event records, on x86.
#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <string_view>

#include "perf/records.h"

namespace profgrind {

// The sample layout that the decoder reads. Other records end with the sample's thread, time, id and CPU.
inline constexpr uint64_t sample_fields =
    PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
    PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
// All but the flags and the segment registers.
inline constexpr uint64_t sampled_registers = 0xff01ff;

// `bytes` is one record, with its header. Nothing for a kind of record that is of no use. Throws Error if
// the record is too short.
std::optional<Record> decode_record(std::string_view bytes);

}  // namespace profgrind
