#include "pgconvert/symbolize/symbolize.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/flat_map.h"
#include "base/parallel.h"
#include "base/text.h"
#include "binary/binary_match.h"
#include "model/limits.h"
#include "pgconvert/symbolize/module_symbolizer.h"

namespace profgrind {
namespace {

using Missing = SymbolizedModule::Missing;
using LocationsByModule = Table<ModuleId, std::vector<LocationId>>;
using Results = Table<ModuleId, SymbolizedModule>;

// A file that was out of reach in one process and readable in another was recorded as two modules.
void merge_same_builds(Profile& profile) {
  FlatMap<std::pair<std::string_view, std::string_view>, ModuleId> readable;
  const auto key = [&](ModuleId id) {
    return std::pair<std::string_view, std::string_view>(profile.code.modules[id].path,
                                                         profile.code.modules[id].identity.build_id);
  };
  for (const ModuleId id : profile.code.modules.ids()) {
    if (!profile.code.modules[id].segments.empty() && !key(id).second.empty()) readable[key(id)] = id;
  }
  Table<SymbolId, uint8_t> is_named(profile.code.symbols.size());
  for (const LocationId id : profile.imported.locations.ids()) {
    if (!profile.imported.lines_at(id).empty()) is_named[profile.code.locations[id].symbol] = 1;
  }
  for (const SymbolId id : profile.code.symbols.ids()) {
    Symbol& symbol = profile.code.symbols[id];
    if (!symbol.is_unresolved() || is_named[id] != 0) continue;
    if (const auto found = readable.find(key(symbol.module)); found != readable.end()) {
      symbol.module = found->second;
    }
  }
}

// At the level of objects, the kernel's functions are merged into the [kernel] frame that is their caller
// anyway.
void merge_kernel_functions(CodeTables& code) {
  const auto kernel = std::ranges::find(code.symbols, PseudoFrame::kernel, &Symbol::pseudo);
  for (Location& location : code.locations) {
    if (kernel != code.symbols.end() &&
        code.modules[code.symbols[location.symbol].module].kind == ModuleKind::kernel) {
      location = {SymbolId{static_cast<uint32_t>(kernel - code.symbols.begin())}, kernel->start};
    }
  }
}

Results symbolize_modules(const Profile& profile, const LocationsByModule& locations,
                          const SymbolizeSettings& settings, FileSearch& search, Progress& progress) {
  std::vector<ModuleId> jobs;
  for (const ModuleId module : profile.code.modules.ids()) {
    if (!locations[module].empty()) jobs.push_back(module);
  }
  std::ranges::stable_sort(jobs, std::greater(), [&](ModuleId module) { return locations[module].size(); });

  Results results(profile.code.modules.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t job = next++; job < jobs.size(); job = next++) {
      progress.begin(fmt::format("symbolizing {} ({} of {})", base_name(profile.code.modules[jobs[job]].path),
                                 job + 1, jobs.size()));
      results[jobs[job]] = symbolize_module(profile, jobs[job], locations[jobs[job]], settings, search);
    }
  };
  // Starting a thread takes as long as naming a few hundred locations.
  const bool is_quick = settings.detail != Detail::source && profile.code.locations.size() < 1500;
  const size_t thread_count = is_quick ? 1 : std::thread::hardware_concurrency();
  run_on_threads(std::min(thread_count, jobs.size()), work);
  return results;
}

// Merges the results in module order, whichever thread finished first, so that the output is deterministic.
void merge(Profile& profile, const LocationsByModule& locations, Results& results) {
  FlatMap<std::string, SourceFileId> file_ids;
  FlatMap<Frame::Key, FrameId> frame_ids;
  size_t function_count = 0;
  for (const SymbolizedModule& result : results) function_count += result.functions.size();
  profile.functions.reserve(function_count);
  profile.symbolized.resize(profile.code.locations.size());
  profile.frames.reserve(profile.code.locations.size());
  // Frames without a line or an instruction need no hashing.
  Table<FunctionId, FrameId> plain_frames(function_count, no_id<FrameId>);
  for (const ModuleId module : profile.code.modules.ids()) {
    SymbolizedModule& result = results[module];
    if (!result.binary_path.empty()) profile.code.modules[module].path = result.binary_path;
    Table<SourceFileId, SourceFileId> files;
    for (const SourceFile& file : result.files) {
      const SourceFileId id =
          find_or_make(file_ids, file.path, [&] { return profile.source_files.add(file); });
      profile.source_files[id].is_from_binary |= file.is_from_binary;
      files.add(id);
    }
    const auto renumber = [&](SourceFileId& file) {
      file = file == no_id<SourceFileId> ? file : files[file];
    };

    const uint32_t first_function = profile.functions.size();
    for (Function& function : result.functions) {
      renumber(function.file);
      profile.functions.add(std::move(function));
    }
    for (size_t i = 0; i < result.locations.size(); ++i) {
      SymbolizedLocation& location = profile.symbolized[locations[module][i]];
      location.in_part = result.locations[i].in_part;
      location.frames.reserve(result.locations[i].frames.size());
      for (Frame frame : result.locations[i].frames) {
        frame.function = FunctionId{first_function + index_of(frame.function)};
        renumber(frame.file);
        const bool is_plain =
            frame.file == no_id<SourceFileId> && frame.line == 0 && frame.instruction.value == 0;
        FrameId& id = is_plain ? plain_frames[frame.function]
                               : frame_ids.try_emplace(frame.key(), no_id<FrameId>).first.value();
        if (id == no_id<FrameId>) id = profile.frames.add(frame);
        location.frames.push_back(id);
      }
    }
    result = {};
  }
}

void check_frame_count(const Profile& profile) {
  size_t longest = 0;
  for (const SymbolizedLocation& location : profile.symbolized) {
    longest = std::max(longest, location.frames.size());
  }
  if (longest * profile.code.stacks.size() <= most_frames) return;
  size_t count = 0;
  for (const StackNode& node : profile.code.stacks) count += profile.frames_at(node.location).size();
  check_limit(count, most_frames, "frames");
}

ModuleId busiest_module(const Profile& profile) {
  Table<ModuleId, uint64_t> samples(profile.code.modules.size());
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    samples[profile.code.module_of(profile.code.stacks[profile.rows[i].stack].location)] +=
        static_cast<uint64_t>(std::abs(profile.values_of(i)[profile.default_value]));
  }
  return ModuleId{static_cast<uint32_t>(std::max_element(samples.begin(), samples.end()) - samples.begin())};
}

void report_missing_files(const Profile& profile, const Results& results, const SymbolizeSettings& settings,
                          const Console& console) {
  constexpr size_t most_listed = 5;
  std::vector<std::string> missing;
  for (const ModuleId id : profile.code.modules.ids()) {
    const SymbolizedModule& result = results[id];
    const std::string& path = profile.code.modules[id].path;
    if (!result.problem.empty()) {
      console.warn(fmt::format("{}: some debug information is unusable: {}", path, result.problem));
    }
    if (result.missing == Missing::file) missing.push_back(path + " (not found)");
    if (result.missing == Missing::same_build) missing.push_back(path + " (rebuilt or replaced)");
    if (result.missing == Missing::elf_header) {
      console.warn(path + ": its code has no names: it is not an ELF file");
    }
  }
  std::ranges::sort(missing);
  missing.erase(std::unique(missing.begin(), missing.end()), missing.end());
  if (!missing.empty()) {
    const bool has_names =
        profile.info.format == FileFormat::pgdata || profile.imported.functions.size() != 0;
    console.warn(fmt::format(
        "{} are missing for {}{}. Point --binary, --debug-dir or --sysroot at the recorded "
        "build, or record again",
        settings.detail != Detail::source || !has_names ? "functions"
        : settings.instructions                         ? "source lines or instructions"
                                                        : "source lines",
        join(first_few(missing, most_listed), ", "), has_names ? "; using the names in the recording" : ""));
  } else if (settings.detail == Detail::source && !profile.rows.empty()) {
    if (const ModuleId busiest = busiest_module(profile);
        results[busiest].missing == Missing::debug_information) {
      console.note(fmt::format(
          "{} has no source lines: build it with -g, install its debug package, or set DEBUGINFOD_URLS",
          profile.code.modules[busiest].path));
    }
  }
}

void report_unused_binaries(const Profile& profile, const SearchPaths& paths, const Console& console) {
  for (const std::string& path : paths.binaries) {
    const std::unique_ptr<ElfFile> file = ElfFile::open(path);
    if (!file ||
        std::none_of(profile.code.modules.begin(), profile.code.modules.end(), [&](const Module& module) {
          return is_same_build(*file, module, true) &&
                 (!module.identity.hints || base_name(module.path) == base_name(path));
        })) {
      console.warn(fmt::format("{}: ignored: its build id matches no binary in the recording", path));
    }
  }
}

}  // namespace

void symbolize(Profile& profile, const SymbolizeSettings& settings, FileSearch& search,
               const Console& console) {
  merge_same_builds(profile);
  if (settings.detail == Detail::object) merge_kernel_functions(profile.code);
  LocationsByModule locations(profile.code.modules.size());
  for (const LocationId location : profile.code.locations.ids()) {
    locations[profile.code.module_of(location)].push_back(location);
  }

  Results results = symbolize_modules(profile, locations, settings, search, console.progress());
  report_unused_binaries(profile, settings.search, console);
  report_missing_files(profile, results, settings, console);
  merge(profile, locations, results);
  check_frame_count(profile);
}

}  // namespace profgrind
