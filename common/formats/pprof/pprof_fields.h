// The field numbers of pprof's profile.proto.
#pragma once

#include <cstdint>

namespace profgrind::pprof {

enum class ProfileField : uint32_t {
  sample_type = 1,
  sample,
  mapping,
  location,
  function,
  string_table,
  drop_frames,
  keep_frames,
  time_nanos,
  duration_nanos,
  period_type,
  period,
  comment,
  default_sample_type,
  doc_url
};
enum class ValueTypeField : uint32_t { type = 1, unit };
enum class SampleField : uint32_t { location_id = 1, value, label };
enum class LabelField : uint32_t { key = 1, str, num, num_unit };
enum class MappingField : uint32_t {
  id = 1,
  memory_start,
  memory_limit,
  file_offset,
  filename,
  build_id,
  has_functions,
  has_filenames,
  has_line_numbers,
  has_inline_frames
};
enum class LocationField : uint32_t { id = 1, mapping_id, address, line, is_folded };
enum class LineField : uint32_t { function_id = 1, line, column };
enum class FunctionField : uint32_t { id = 1, name, system_name, filename, start_line };

}  // namespace profgrind::pprof
