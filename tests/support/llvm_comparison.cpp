#include "tests/support/llvm_comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "base/text.h"
#include "binary/unwind_entries.h"
#include "pgconvert/symbolize/demangle.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

std::vector<ElfAddress> random_code(const std::string& binary, size_t count) {
  const std::unique_ptr<ElfFile> file = ElfFile::open(binary);
  const ElfRange text = file->section(".text")->range();
  std::vector<ElfRange> functions;
  UnwindEntries& entries = file->eh_frame();
  for (auto start = entries.next_start({}); start; start = entries.next_start(*start)) {
    functions.push_back(entries.last_before(*start)->range);
  }
  std::mt19937_64 random(count);
  std::vector<ElfAddress> addresses;
  while (addresses.size() < count) {
    const ElfAddress address = text.start + random() % (text.end - text.start);
    const auto next = std::ranges::upper_bound(functions, address, {}, &ElfRange::start);
    if (next != functions.begin() && std::prev(next)->contains(address)) addresses.push_back(address);
  }
  return addresses;
}

std::string place(std::string file, uint64_t line) {
  // llvm-symbolizer 14 puts a relative compilation directory in twice: ./malloc/./malloc/malloc.c.
  if (const size_t again = file.find("/./");
      again != std::string::npos && file.substr(again + 1).starts_with(file.substr(0, again + 1))) {
    file.erase(0, again + 1);
  }
  std::error_code ignored;
  const std::filesystem::path path(file);
  const std::filesystem::path plain =
      path.is_absolute() ? weakly_canonical(path, ignored) : path.lexically_normal();
  return line == 0 ? "?" : fmt::format("{}:{}", plain.native(), line);
}

// llvm-symbolizer keeps a symbol's suffixes, and does not qualify a name that has no mangled form.
bool is_same_name(const Function& ours, std::string_view theirs) {
  theirs.remove_prefix(theirs.starts_with("__GI_") ? 5 : 0);
  return theirs == "??" || ours.name == demangle(theirs.substr(0, theirs.find('.')), NameStyle::full) ||
         ours.linkage_name.find(theirs.substr(0, theirs.find('.'))) != std::string::npos ||
         ours.name.find(theirs.substr(0, theirs.find('<'))) != std::string::npos;
}

}  // namespace

Comparison compare_with_llvm(const Workspace& workspace, const std::string& binary, size_t count,
                             const std::string& reference) {
  const std::vector<ElfAddress> addresses = random_code(binary, count);
  const Replay replay = sample_addresses(binary, addresses);
  Profile profile = replay.to_profile();
  symbolize_quietly(profile);

  std::string questions;
  for (const ElfAddress address : addresses) questions += fmt::format("{:#x}\n", address.value);
  workspace.write("addresses", questions);
  const std::string answers =
      workspace.check(fmt::format("llvm-symbolizer --no-demangle --inlines --obj={} <addresses",
                                  shell_words({reference.empty() ? &binary : &reference, 1})));
  Comparison comparison;
  std::string_view rest = answers;
  for (size_t i = 0; i < count; ++i) {
    const Frames& frames = profile.frames_at(profile.code.stacks[replay.samples[i].stack].location);
    std::vector<std::string> ours;
    for (const FrameId id : frames) {
      const Frame& frame = profile.frames[id];
      ours.push_back(
          place(frame.file == no_id<SourceFileId> ? "" : profile.source_files[frame.file].path, frame.line));
    }
    std::vector<std::string> theirs;
    std::string renamed;
    for (std::string_view name; !(name = take_until(rest, '\n')).empty();) {
      std::string_view position = take_until(rest, '\n');
      const std::string file(take_until(position, ':'));
      const uint64_t line = parse_number(take_until(position, ':')).value_or(0);
      const auto function_at = [&](size_t depth) -> const Function& {
        return profile.functions[profile.frames[frames[depth]].function];
      };
      // llvm-symbolizer shows gcc's call from a function's name to its own second part.
      const bool is_kept = theirs.size() < ours.size() && ours[theirs.size()] == place(file, line);
      if (!theirs.empty() && theirs.size() <= frames.size() && !is_kept &&
          function_at(theirs.size() - 1).line == line) {
        continue;
      }
      theirs.push_back(place(file, line));
      if (theirs.size() <= frames.size() && !is_same_name(function_at(theirs.size() - 1), name)) {
        renamed = fmt::format("{} for {}", function_at(theirs.size() - 1).linkage_name, name);
      }
    }
    comparison.with_lines += ours.front() != "?" ? 1 : 0;
    comparison.with_inlines += ours.size() > 1 ? 1 : 0;
    if (ours != theirs) {
      comparison.differences.push_back(
          fmt::format("{:#x}: {} for {}", addresses[i].value, join(ours, " < "), join(theirs, " < ")));
    } else if (!renamed.empty()) {
      comparison.renamed.push_back(renamed);
    }
  }
  return comparison;
}

}  // namespace profgrind::testing
