// Reads a file or pipe from start to end through a small buffer, decompressing gzip on the way.
#pragma once

#include <zlib.h>

#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/owner.h"

namespace profgrind {

class Input {
 public:
  // The path "-" is standard input. Error messages do not name the file; the caller adds that.
  explicit Input(const std::string& path);
  explicit Input(FileDescriptor file);

  // Returns at least `count` of the next bytes, unless the file ends first. They are valid until the next
  // call.
  std::string_view peek(size_t count) {
    if (end_ - start_ < count) fill(count);
    return {buffer_.get() + start_, end_ - start_};
  }
  // Returns false if the file ends first.
  bool skip(uint64_t count);
  // Returns the next line without its LF, CRLF or CR, or nothing at the end of the file.
  std::optional<std::string_view> read_line();
  // Throws Error if there are more than `limit` bytes.
  std::string_view read_rest(size_t limit);

  // Calls `progress.advance(bytes_read, file_size)` after each block. The size of a pipe is 0.
  void report_to(auto& progress) {
    report_progress_ = [&progress](uint64_t done, uint64_t total) { progress.advance(done, total); };
  }
  uint64_t position() const { return position_; }
  // Returns the file if it can be read at any offset, and null for a pipe or a compressed file.
  const FileDescriptor* random_access() const;
  // Copies the remaining bytes to a temporary file, which allows random access.
  Input copy_to_file();
  // The modification time in nanoseconds since the epoch. For a pipe, it is the time of opening.
  uint64_t modified() const { return modified_; }

 private:
  void fill(size_t count);
  void try_gunzip_whole_file(size_t limit);

  FileDescriptor file_;
  Owner<gzFile_s, gzclose> stream_;
  std::function<void(uint64_t done, uint64_t total)> report_progress_;
  uint64_t size_ = 0;  // the size on disk; 0 for a pipe
  uint64_t modified_;
  Owner<char, free> buffer_;
  size_t capacity_ = 0;
  size_t start_ = 0;
  size_t end_ = 0;
  uint64_t position_ = 0;
  bool has_ended_ = false;
};

}  // namespace profgrind
