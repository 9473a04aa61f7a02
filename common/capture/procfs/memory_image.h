// Rebuilds a library from the memory of a process, for when its file is gone: replaced by an upgrade, or
// deleted right after dlopen. The loaded parts hold the unwind information and the exported symbols.
#pragma once

#include <memory>

#include "capture/records.h"

namespace profgrind {

// Null if the process is gone, or no longer has that mapping.
std::unique_ptr<ElfFile> read_memory_image(uint32_t tid, const MappingRecord& mapping);

}  // namespace profgrind
