// Reads the files in which JIT compilers announce their code, perf-PID.map and jitdump, while they grow.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/flat_map.h"
#include "model/recording.h"

namespace profgrind {

// Any user can create a file or link in /tmp that has the name of a JIT file. So the file is opened only if
// it belongs to the current user, to root, or to one of `other_owners`.
FileDescriptor open_jit_file(const std::string& path,
                             std::initializer_list<std::optional<uint64_t>> other_owners = {});

class JitFile {
 public:
  enum class Format { perf_map, jitdump };

  // `start_time` is the start of the recording on CLOCK_MONOTONIC, and the other times are relative to it.
  // Nothing in the file was written before `absent_until`.
  JitFile(FileDescriptor file, Format format, uint64_t start_time, uint64_t absent_until = 0)
      : file_(std::move(file)), format_(format), start_time_(start_time), last_read_time_(absent_until) {}

  // Returns the functions that were appended since the last call, or all of them if a perf map has been
  // rewritten. The caller must set their `module` and `sequence`.
  std::vector<JitFunction> read_more(uint64_t time, bool is_last_read);

 private:
  bool was_rewritten() const;
  size_t parse_perf_map(std::string_view text, JitFunction bounds, std::vector<JitFunction>& found) const;
  size_t parse_jitdump(std::string_view bytes, const JitFunction& bounds, std::vector<JitFunction>& found);

  FileDescriptor file_;
  Format format_;
  uint64_t start_time_;
  uint64_t last_read_time_;
  uint64_t parsed_size_ = 0;
  std::string parsed_tail_;  // the last bytes that were parsed
  uint64_t last_growth_time_ = 0;
  bool has_usable_times_ = false;
  FlatMap<uint64_t, std::string> names_by_index_;
};

}  // namespace profgrind
