// Tells a profile's format from its first bytes.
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

// `head` is the first `detection_size` bytes, or the whole file. `pprof` and `text` are what is left of
// binary files and of text: only their readers can tell whether that is so.
InputFormat detect_format(std::string_view head);

// A measurement that could not be made again from another file.
bool is_recording(InputFormat format);

}  // namespace profgrind
