#include "base/file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/clock.h"
#include "base/error.h"

namespace profgrind {
namespace {

std::optional<std::string> read_to_end(int descriptor) {
  std::string contents;
  std::array<char, 1 << 16> block;
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, block.data(), block.size()));
    if (count < 0) return std::nullopt;
    if (count == 0) break;
    contents.append(block.data(), static_cast<size_t>(count));
  }
  return contents;
}

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (number_ < 0) return;
  const int pending_error = errno;
  close(number_);
  errno = pending_error;
}

struct stat FileDescriptor::status() const {
  struct stat result {};
  fstat(number_, &result);
  return result;
}

std::string FileDescriptor::read_at(uint64_t offset, size_t count) const {
  std::string bytes(count, '\0');
  const ssize_t got = TEMP_FAILURE_RETRY(pread(number_, bytes.data(), count, static_cast<off_t>(offset)));
  bytes.resize(got < 0 ? 0 : static_cast<size_t>(got));
  return bytes;
}

FileDescriptor open_regular_file(const std::string& path, bool follows_link) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return FileDescriptor(
      open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | (follows_link ? 0 : O_NOFOLLOW)));
}

FileDescriptor open_nameless_file() {
  const char* directory = std::getenv("TMPDIR");
  return FileDescriptor(
      open(directory != nullptr ? directory : "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
}

bool was_modified_in_place(const struct stat& before, const struct stat& after) {
  return before.st_dev == after.st_dev && before.st_ino == after.st_ino &&
         (before.st_size != after.st_size || nanoseconds(before.st_mtim) != nanoseconds(after.st_mtim));
}

std::optional<std::string> try_read_file(const std::string& path) {
  const FileDescriptor file = open_regular_file(path);
  return file ? read_to_end(file.get()) : std::nullopt;
}

size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_max;
}

bool is_program(const std::string& path) {
  const std::string start = open_regular_file(path).read_at(0, SELFMAG);
  return start == ELFMAG || start.starts_with("#!");
}

std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace profgrind
