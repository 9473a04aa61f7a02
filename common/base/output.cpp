#include "base/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace profgrind {
namespace {

std::string directory_of(const std::string& path) {
  return path.substr(0, path.size() - base_name(path).size());
}

// The same rule as the kernel's fs.protected_regular and fs.protected_symlinks, which may be turned off.
bool is_other_users_file_in_shared_directory(const std::string& path) {
  struct stat entry {};
  struct stat directory {};
  return lstat(path.c_str(), &entry) == 0 && stat((directory_of(path) + ".").c_str(), &directory) == 0 &&
         (directory.st_mode & (S_ISVTX | S_IWOTH)) == (S_ISVTX | S_IWOTH) && entry.st_uid != geteuid() &&
         entry.st_uid != directory.st_uid;
}

}  // namespace

void fail_to_write(const std::string& name) {
  throw Error("{}: cannot write: {}", name, system_message());
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) fail_to_write(name);
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

FileDescriptor open_existing_output(const std::string& path) {
  if (is_other_users_file_in_shared_directory(path)) {
    throw Error("{}: it is another user's, in a shared directory; remove it, or choose another name", path);
  }
  FileDescriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file && errno != ENOENT) fail_to_write(path);
  return file;
}

std::optional<int> descriptor_named(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  const std::optional<uint64_t> number = parse_number(base_name(path));
  if (!number || (directory_of(path) != "/dev/fd/" && directory_of(path) != "/proc/self/fd/")) {
    return std::nullopt;
  }
  return static_cast<int>(*number);
}

void write_file(const std::string& path, std::string_view bytes) {
  if (const std::optional<int> descriptor = descriptor_named(path)) {
    return write_all(*descriptor, bytes, *descriptor == STDOUT_FILENO ? "standard output" : path);
  }

  const FileDescriptor old = open_existing_output(path);
  if (old && !S_ISREG(old.status().st_mode)) return write_all(old.get(), bytes, path);
  std::error_code ignored;
  if (!old && std::filesystem::is_symlink(path, ignored)) throw Error("{}: it is a link to nothing", path);
  const std::string target = old ? std::filesystem::canonical(path).native() : path;
  // KCachegrind loads every `name*` beside `name`, so the temporary file must not start with the final name.
  const std::string temporary = fmt::format("{}.profgrind-{}", directory_of(target), getpid());
  const FileDescriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) {
    if (!old || errno != EACCES || ftruncate(old.get(), 0) != 0) fail_to_write(path);
    return write_all(old.get(), bytes, path);
  }
  try {
    if (old) fchmod(file.get(), old.status().st_mode & 0777);
    write_all(file.get(), bytes, path);
    // Network file systems report a full disk when a descriptor is closed.
    if (close(dup(file.get())) != 0 || rename(temporary.c_str(), target.c_str()) != 0) fail_to_write(path);
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace profgrind
