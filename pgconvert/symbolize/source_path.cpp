#include "pgconvert/symbolize/source_path.h"

#include <filesystem>

namespace profgrind {
namespace {

namespace fs = std::filesystem;

std::string normalize_path(const std::string& path) {
  if (path.find("./") == std::string::npos && path.find("//") == std::string::npos) return path;
  const fs::path plain = fs::path(path).lexically_normal();
  // Removing `..` as text gives the wrong path after a symbolic link, as in clang's
  // /bin/../lib/gcc/.../include. So if the result does not exist, the links are resolved.
  std::error_code error;
  if (plain.is_absolute() && path.find("/../") != std::string::npos && !fs::exists(plain, error)) {
    if (const fs::path real = fs::canonical(path, error); !error) return real;
  }
  return plain;
}

// Adds a trailing slash, so that only whole directory names match. `.` becomes "", which matches relative
// paths.
std::string as_prefix(const std::string& directory) {
  const std::string prefix = fs::path(directory + "/").lexically_normal();
  return prefix == "." || prefix == "./" ? "" : prefix;
}

}  // namespace

std::string local_source_path(const std::string& path, std::span<const SourceMapping> source_map) {
  std::string plain = normalize_path(path);
  const SourceMapping* best = nullptr;
  size_t best_length = 0;
  for (const SourceMapping& mapping : source_map) {
    const std::string prefix = as_prefix(mapping.old_prefix);
    const bool matches = prefix.empty() ? !plain.starts_with('/') : (plain + "/").starts_with(prefix);
    if (matches && prefix.size() >= best_length) {
      best = &mapping;
      best_length = prefix.size();
    }
  }
  if (best == nullptr) return plain;
  const fs::path root = fs::absolute(best->new_prefix);
  return (best_length > plain.size() ? root : root / plain.substr(best_length)).lexically_normal();
}

}  // namespace profgrind
