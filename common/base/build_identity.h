// What tells one build of an ELF file from another, and survives `strip`.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace profgrind {

// The contents of .gnu_debuglink.
struct DebugLink {
  std::string name;
  uint32_t checksum = 0;
};

struct BuildIdentity {
  std::string build_id;  // raw bytes

  // Only for a file without a build id:
  uint32_t code_checksum = 0;
  DebugLink debug_link;

  // Equal for the same build.
  std::pair<std::string, uint32_t> key() const { return {build_id, code_checksum}; }
};

}  // namespace profgrind
