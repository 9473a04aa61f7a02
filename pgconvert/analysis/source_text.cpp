#include "pgconvert/analysis/source_text.h"

#include <climits>
#include <filesystem>

#include "base/clock.h"
#include "base/file.h"
#include "base/source_ending.h"
#include "base/text.h"

namespace profgrind {
namespace {

namespace fs = std::filesystem;

constexpr off_t largest_file = 64 << 20;
constexpr size_t longest_line = 400;
constexpr uint32_t longest_gap = 30;
constexpr uint32_t context = 3;

// Links and `..` are resolved first, so that neither leads out of the directories.
fs::path find_within(const std::string& path, const std::vector<std::string>& directories) {
  std::error_code ignored;
  if (path.size() > PATH_MAX) return {};
  for (const std::string& directory : directories) {
    const fs::path root = fs::canonical(directory, ignored);
    if (root.empty()) continue;
    // For a source tree that was built elsewhere, tries the whole path and then ever shorter suffixes. It
    // stops before the bare file name, which could belong to any library.
    for (std::string_view rest = path; !rest.empty(); take_until(rest, '/')) {
      fs::path real = fs::canonical(root / rest, ignored);
      if (std::ranges::mismatch(root, real).in1 == root.end()) return real;
      if (std::ranges::count(rest, '/') <= 1 && !rest.starts_with('/') && rest.size() != path.size()) break;
    }
  }
  return {};
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (text = without_byte_order_mark(text); !text.empty();) {
    std::string_view line = take_until(text, '\n');
    line = line.substr(0, std::min(line.find_last_not_of(" \t\r\f") + 1, longest_line));
    std::string& plain = lines.emplace_back(take_until(line, '\t'));
    while (!line.empty()) plain.append(8 - plain.size() % 8, ' ').append(take_until(line, '\t'));
    plain = printable(plain);
  }
  return lines;
}

}  // namespace

const SourceText::File& SourceText::file(SourceFileId id, ModuleId module) {
  const auto [found, is_new] = files_.try_emplace(id);
  if (is_new) found->second = read(report_.profile.source_files[id], report_.profile.code.modules[module]);
  return found->second;
}

SourceText::File SourceText::read(const SourceFile& source, const Module& module) const {
  std::error_code ignored;
  fs::path path = source.is_from_binary ? fs::canonical(source.path, ignored) : fs::path();
  if (path.empty()) path = find_within(source.path, report_.settings.source_directories);
  if (path.empty()) {
    return {{},
            source.is_from_binary || !report_.settings.source_directories.empty()
                ? "not found; see --source-dir and --source-map"
                : "an imported profile's sources are read only from a --source-dir"};
  }
  // The C++ standard library's headers have no file extension.
  const bool is_standard_header =
      !path.has_extension() && path.native().find("/include/c++/") != std::string::npos;
  if (!has_source_ending(path) && !is_standard_header) {
    return {{}, "not read, since its ending is not that of a source file"};
  }
  const FileDescriptor file = open_regular_file(path);
  const struct stat status = file.status();
  const std::string text =
      status.st_size > largest_file ? "" : file.read_at(0, static_cast<size_t>(status.st_size));
  if (text.empty() || text.find('\0') != std::string::npos) return {{}, "not readable as text"};
  const uint64_t built = nanoseconds(open_regular_file(module.path).status().st_mtim);
  const bool is_newer = source.is_from_binary && built != 0 && nanoseconds(status.st_mtim) > built &&
                        !path.native().starts_with("/usr/");
  return {split_lines(text), is_newer ? "newer than the binary, so its lines may have moved" : ""};
}

std::vector<uint32_t> SourceText::excerpt(const Function& function, SourceFileId id,
                                          const std::set<uint32_t>& hits) {
  const std::vector<std::string>& lines = file(id, function.module).lines;
  if (lines.empty()) return {hits.begin(), hits.end()};
  std::set<uint32_t> anchors = hits;
  const uint32_t start = function.file == id && function.line != 0 ? function.line : *hits.begin();
  anchors.insert(start);
  std::vector<uint32_t> shown;
  for (auto at = anchors.begin(); at != anchors.end(); ++at) {
    shown.push_back(*at);
    if (*at < start || function.file != id || *at >= lines.size()) continue;
    const bool is_last = std::next(at) == anchors.end();
    const auto next = static_cast<uint32_t>(is_last ? lines.size() + 1
                                                    : std::min<size_t>(*std::next(at), lines.size() + 1));
    // The function ends at a brace that is indented no further than its first line.
    const size_t indent = lines[start - 1].find_first_not_of(' ');
    const auto ends_function = [&](uint32_t line) {
      const size_t first = lines[line - 1].find_first_not_of(' ');
      return (first <= indent && first != std::string::npos && lines[line - 1][first] == '}') ||
             (line == start && lines[line - 1].find('}') != std::string::npos);
    };
    uint32_t end = *at;
    while (end + 1 < next && !ends_function(end)) ++end;
    const bool is_closed = ends_function(end);
    if (is_last && !is_closed) break;
    for (uint32_t line = *at + 1; line <= end; ++line) {
      if (end - *at <= longest_gap || line <= *at + context || (!is_closed && line + context > end)) {
        shown.push_back(line);
      }
    }
  }
  return shown;
}

HitLines find_hit_lines(const Report& report) {
  const Table<FrameId, uint8_t> is_hit = report.profile.sampled_frames();
  HitLines lines;
  for (const FrameId id : is_hit.ids()) {
    const Frame& frame = report.profile.frames[id];
    if (is_hit[id] != 0 && frame.line != 0 && frame.file != no_id<SourceFileId>) {
      lines[frame.function][frame.file].insert(frame.line);
    }
  }
  return lines;
}

}  // namespace profgrind
