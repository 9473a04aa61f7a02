// The file that a recording is written to. Its old contents stay untouched until the first write.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file.h"

namespace profgrind {

class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void append(std::string_view bytes);
  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }

 private:
  void start_file();

  std::string path_;
  FileDescriptor file_;
  bool is_new_ = false;
  bool was_recording_ = false;
  uint64_t size_ = 0;
};

}  // namespace profgrind
