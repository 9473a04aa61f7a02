// Detects a profile's format from its first bytes.
#pragma once

#include <string_view>

namespace profgrind {

enum class InputFormat {
  pgdata,
  perf_data,
  perfgrind,
  gperftools_cpu,
  gperftools_text,  // and jemalloc's heap dumps
  gperftools_symbolized,
  pprof,
  text,  // folded stacks, or the output of `perf script`
  unknown
};

inline constexpr size_t detection_size = 4096;

// `head` is the first `detection_size` bytes, or the whole file. `pprof` and `text` are the fallbacks for
// binary and text files without a signature. Only their readers can confirm the format.
InputFormat detect_format(std::string_view head);

// Whether the format holds an original measurement, which could not be regenerated from another file.
bool is_recording(InputFormat format);

}  // namespace profgrind
