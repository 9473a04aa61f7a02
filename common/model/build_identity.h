// Identifies one build of an ELF file, in a way that survives `strip`.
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

// What other tools' profiles record about a file without a build id. It is weaker evidence than a checksum.
struct MappingHints {
  uint64_t mapped_end = 0;   // the file offset at which its mapping ended
  uint64_t inode = 0;        // 0 if unknown
  uint64_t made_before = 0;  // the profile's time, in nanoseconds since the epoch
};

struct BuildIdentity {
  std::string build_id;      // raw bytes
  uint32_t go_checksum = 0;  // of a Go program's function table

  // Only for a file without a build id:
  uint32_t code_checksum = 0;
  DebugLink debug_link;
  std::optional<MappingHints> hints;  // set if the file was not read while recording

  // Equal for the same build.
  std::pair<std::string, uint32_t> key() const { return {build_id, code_checksum}; }
};

}  // namespace profgrind
