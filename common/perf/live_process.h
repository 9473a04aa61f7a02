// What can be learnt of a process that is still running, whichever namespaces it lives in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/address.h"

namespace profgrind {

// Fewer bytes than `count`, or none, where the memory cannot be read.
std::string read_process_memory(uint32_t tid, RuntimeAddress address, size_t count);

// Leads to the file that has this absolute path for the process.
std::string path_in_process(uint32_t tid, std::string_view path);

// The value of one line of /proc/TID/status.
std::optional<std::string> process_status(uint32_t tid, std::string_view key);

// In nanoseconds since the epoch, to within some milliseconds.
std::optional<uint64_t> process_start_time(uint32_t pid);

}  // namespace profgrind
