// Reads a perf.data's metadata: from the header and feature sections of a file, or the first records of a
// pipe.
#pragma once

#include <linux/perf_event.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "binary/instruction.h"

namespace profgrind {

struct PerfDataHeader {
  struct Event {
    perf_event_attr attributes{};
    std::vector<uint64_t> ids;
    std::string name;
  };

  static constexpr size_t pipe_size = 16;

  // Returns true for perf's pipe format. Throws Unsupported unless `start` is little-endian and of the
  // current version.
  static bool is_pipe(std::string_view start);
  void read_file(const FileDescriptor& file);
  // Takes one of the records that perf itself adds, including its header.
  void read_record(std::string_view bytes);

  InstructionSet kernel() const;

  std::vector<Event> events;
  std::map<std::string, std::string, std::less<>> build_ids;  // by path
  std::string host;
  std::string release;
  std::string machine;
  std::vector<std::string> command;
  bool is_directory = false;
  uint64_t data_start = pipe_size;
  uint64_t data_size = UINT64_MAX;  // UINT64_MAX if the records continue to the end of the file
  bool is_unfinished = false;

 private:
  void read_feature(uint64_t number, std::string_view bytes);
  void read_build_id(std::string_view bytes);
};

}  // namespace profgrind
