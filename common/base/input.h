// A file or pipe that is read from start to end through a small buffer. gzip is undone on the way.
#pragma once

#include <zlib.h>

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/owner.h"
#include "cli/progress.h"

namespace profgrind {

class Input {
 public:
  // The path "-" is standard input. Errors leave it to the caller to name the file.
  explicit Input(const std::string& path);
  explicit Input(FileDescriptor file);

  // The next bytes: at least `count`, unless the file ends first. They last until the next call.
  std::string_view peek(size_t count) {
    if (end_ - start_ < count) fill(count);
    return {buffer_.get() + start_, end_ - start_};
  }
  // False if the file ends first.
  bool skip(uint64_t count);
  // Without its end, which may be LF, CRLF or CR. Nothing after the last line.
  std::optional<std::string_view> read_line();
  // Throws Error if there are more than `limit` bytes.
  std::string_view read_rest(size_t limit);

  void report_to(Progress& progress) { progress_ = &progress; }
  uint64_t position() const { return position_; }
  // Null unless the bytes can also be read at any offset.
  const FileDescriptor* random_access() const;
  // The same bytes, from here on, in a nameless temporary file.
  Input copy_to_file();
  // In nanoseconds since the epoch; for a pipe, now.
  uint64_t modified() const { return modified_; }

 private:
  void fill(size_t count);
  void gunzip_at_once(size_t limit);

  FileDescriptor file_;
  Owner<gzFile_s, gzclose> stream_;
  Progress* progress_ = nullptr;
  uint64_t size_ = 0;  // as stored; 0 for a pipe
  uint64_t modified_;
  Owner<char, free> buffer_;
  size_t capacity_ = 0;
  size_t start_ = 0;
  size_t end_ = 0;
  uint64_t position_ = 0;
  bool has_ended_ = false;
};

}  // namespace profgrind
