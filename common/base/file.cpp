#include "base/file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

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

[[noreturn]] void fail_to_write(const std::string& name) {
  throw Error("{}: cannot write: {}", name, system_message());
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

FileDescriptor open_regular_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

FileDescriptor open_nameless_file() {
  const char* directory = std::getenv("TMPDIR");
  return FileDescriptor(
      open(directory != nullptr ? directory : "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
}

std::string read_file(const std::string& path) {
  std::optional<std::string> contents = try_read_file(path);
  if (!contents) throw Error("{}: cannot read: {}", path, system_message());
  return std::move(*contents);
}

std::optional<std::string> try_read_file(const std::string& path) {
  const FileDescriptor file = open_regular_file(path);
  return file ? read_to_end(file.get()) : std::nullopt;
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) fail_to_write(name);
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

void write_file(const std::string& path, std::string_view bytes) {
  if (path == "-") return write_all(STDOUT_FILENO, bytes, "standard output");

  struct stat old {};
  const bool exists = lstat(path.c_str(), &old) == 0;
  const bool replaceable = !exists || (S_ISREG(old.st_mode) && access(path.c_str(), W_OK) == 0);
  // KCachegrind loads every `name*` beside `name`, so the draft must not start with the final name.
  const std::string draft =
      fmt::format("{}.profgrind-{}", path.substr(0, path.size() - base_name(path).size()), getpid());
  const FileDescriptor draft_file(
      replaceable ? open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1);
  if (!draft_file) {
    const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file) fail_to_write(path);
    return write_all(file.get(), bytes, path);
  }
  try {
    if (exists) fchmod(draft_file.get(), old.st_mode & 0777);
    write_all(draft_file.get(), bytes, path);
    if (rename(draft.c_str(), path.c_str()) != 0) fail_to_write(path);
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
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
