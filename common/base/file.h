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

  // All zeros if there is no file.
  struct stat status() const;
  // Fewer bytes than `count` where the file ends or cannot be read.
  std::string read_at(uint64_t offset, size_t count) const;

 private:
  int number_ = -1;
};

// Opens for reading, or returns no descriptor. A FIFO or device at that path is never opened.
FileDescriptor open_regular_file(const std::string& path, bool follows_link = true);

// For reading and writing, in $TMPDIR or /var/tmp, which is seldom kept in memory. No descriptor on failure.
FileDescriptor open_nameless_file();

// Of a regular file.
std::optional<std::string> try_read_file(const std::string& path);

// Up to the hard limit, which it returns.
size_t raise_descriptor_limit();

// An ELF file or a script: nothing that a slip in the arguments should overwrite.
bool is_program(const std::string& path);

std::string_view base_name(std::string_view path);

}  // namespace profgrind
