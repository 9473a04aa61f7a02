// Decides whether a file is the same build as the binary that was profiled.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "binary/elf_file.h"
#include "model/code_tables.h"

namespace profgrind {

// Without a build id or checksum, the file must also have the recorded inode and be older than the profile.
// Those two checks are skipped for a file that the user has named.
bool is_same_build(const ElfFile& file, const Module& module, bool is_chosen_by_user = false);

// Where `perf record` keeps copies of the binaries that it saw.
std::vector<std::string> perf_cache_paths(const std::string& build_id);

// Returns null if the module's binary cannot be found.
using OpenBinary = std::function<std::shared_ptr<const ElfFile>(const Module&)>;
// Looks at the recorded path and in perf's cache.
std::shared_ptr<const ElfFile> open_recorded_binary(const Module& module);

}  // namespace profgrind
