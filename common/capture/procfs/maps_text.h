// Parses the text of /proc/PID/maps.
#pragma once

#include <string_view>
#include <vector>

#include "capture/records.h"

namespace profgrind {

struct ListedMapping {
  MappingRecord mapping;
  bool is_executable = false;
  bool is_readable = false;
  bool is_writable = false;
};

std::vector<ListedMapping> parse_maps(std::string_view text);

}  // namespace profgrind
