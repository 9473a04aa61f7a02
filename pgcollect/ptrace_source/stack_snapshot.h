// Copies the stack of a thread that is not running.
#pragma once

#include "capture/records.h"
#include "pgcollect/ptrace_source/memory_map.h"

namespace profgrind {

// `registers` are by DWARF number. Only the part of the stack that is in use is copied, however deep it is.
SampleRecord take_snapshot(uint32_t tid, const Architecture& architecture,
                           std::span<const uint64_t> registers, const MemoryMap& map, SampleStore& store);

}  // namespace profgrind
