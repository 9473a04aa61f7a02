// What tells one build of an ELF file from another, and survives `strip`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace profgrind {

// The contents of .gnu_debuglink.
struct DebugLink {
  std::string name;
  uint32_t checksum = 0;
};

// All that some formats say of a file without a build id.
struct Footprint {
  uint64_t mapped_end = 0;   // the file offset at which its mapping ended
  uint64_t inode = 0;        // 0 if unknown
  uint64_t made_before = 0;  // nanoseconds since the epoch
};

struct BuildIdentity {
  std::string build_id;  // raw bytes

  // Only for a file without a build id:
  uint32_t code_checksum = 0;
  DebugLink debug_link;
  std::optional<Footprint> footprint;  // where the file was never read

  // Equal for the same build.
  std::pair<std::string, uint32_t> key() const { return {build_id, code_checksum}; }
};

}  // namespace profgrind
