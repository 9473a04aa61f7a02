// Owned file descriptors, and whole-file reads.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace profgrind {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

  // Returns all zeros if no file is open.
  struct stat status() const;
  // Returns fewer than `count` bytes at the end of the file, or after a read error.
  std::string read_at(uint64_t offset, size_t count) const;

 private:
  int number_ = -1;
};

// Opens a file for reading. Returns an empty descriptor on failure, and for a FIFO or device, which could
// block.
FileDescriptor open_regular_file(const std::string& path, bool follows_link = true);

// Creates a temporary file without a name, in $TMPDIR or else in /var/tmp, which is usually on disk. Returns
// an empty descriptor on failure.
FileDescriptor open_nameless_file();

// Whether both statuses describe the same file, and that file was truncated or overwritten in between.
bool was_modified_in_place(const struct stat& before, const struct stat& after);

// Reads a whole regular file. Returns nothing on failure.
std::optional<std::string> try_read_file(const std::string& path);

// Raises the limit on open files to the hard limit, and returns that limit.
size_t raise_descriptor_limit();

// Whether the path is an ELF file or a script, which a mistyped command must not overwrite.
bool is_program(const std::string& path);

std::string_view base_name(std::string_view path);

}  // namespace profgrind
