#include "capture/jit/jit_watcher.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "capture/procfs/live_process.h"

namespace profgrind {
namespace {

// The filesystem uid, which owns the files that the process creates.
std::optional<uint64_t> user_of(uint32_t tid) {
  return ProcessStatus(tid).last_number("Uid");
}

}  // namespace

FileDescriptor JitWatcher::open_trusted(const std::string& path, const Compiler& compiler) {
  FileDescriptor file = open_jit_file(path, {compiler.user});
  if (file || access(path.c_str(), F_OK) != 0) return file;
  return open_jit_file(path, {user_of(compiler.live_tid)});  // the process may have changed its uid
}

bool JitWatcher::is_jitdump(std::string_view path) {
  return base_name(path).starts_with("jit-") && path.ends_with(".dump");
}

void JitWatcher::watch(ModuleId module, uint32_t pid, uint32_t tid) {
  const auto open_directory = [](const std::string& path) {
    return FileDescriptor(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  };
  code_[module].sources.push_back({module});
  Compiler& compiler = compilers_[module];
  // The id of a process that has ended may have been reused, so /proc must not be asked. No process has id 0.
  if (!is_live_) tid = 0;
  compiler.live_tid = tid;
  compiler.user = user_of(tid);
  compiler.directory = open_directory(path_in_process(tid, "/tmp"));
  if (!compiler.directory) compiler.directory = open_directory("/tmp");
  // The map is named after the pid within the process's own namespace, which is the last in this list.
  compiler.map_name = fmt::format("perf-{}.map", ProcessStatus(tid).last_number("NStgid").value_or(pid));
  const std::optional<ProcessState> state = is_live_ ? process_state(pid) : std::nullopt;
  compiler.process_start =
      state ? state->start_time : now(CLOCK_REALTIME) - (now() - (is_live_ ? start_time_ : 0));
}

void JitWatcher::inherit(ModuleId module, ModuleId parent, uint64_t time) {
  std::vector<Source>& sources = code_[module].sources;
  for (const Source& source : code_[parent].sources) {
    sources.insert(sources.end() - 1, {source.announcer, std::min(source.until, time)});
  }
}

void JitWatcher::add_jitdump(ModuleId module, uint32_t tid, const std::string& path) {
  Compiler& compiler = compilers_[module];
  if (compiler.jitdump) return;
  FileDescriptor file = open_trusted(path_in_process(is_live_ ? tid : 0, path), compiler);
  compiler.jitdump.emplace(file ? std::move(file) : open_trusted(path, compiler), JitFile::Format::jitdump,
                           start_time_);
}

void JitWatcher::read_files() {
  for (auto& [module, compiler] : compilers_) read_files(module, compiler, false);
}

void JitWatcher::process_ended(ModuleId module) {
  if (auto compiler = compilers_.extract(module)) read_files(module, compiler.mapped(), true);
}

void JitWatcher::finish() {
  while (!compilers_.empty()) process_ended(compilers_.begin()->first);
}

void JitWatcher::read_files(ModuleId module, Compiler& compiler, bool is_last_read) {
  const uint64_t time = now() - start_time_;
  if (!compiler.perf_map) {
    // An earlier process with the same pid may have left its map behind. File timestamps can lag by a clock
    // tick.
    constexpr uint64_t clock_slack = 20 * millisecond;
    FileDescriptor file = open_trusted(
        fmt::format("/proc/self/fd/{}/{}", compiler.directory.get(), compiler.map_name), compiler);
    if (file && nanoseconds(file.status().st_mtim) + clock_slack >= compiler.process_start) {
      compiler.perf_map.emplace(std::move(file), JitFile::Format::perf_map, start_time_,
                                compiler.map_absent_until);
    }
    compiler.map_absent_until = time;
  }
  std::vector<JitFunction>& announced = code_[module].announced;
  const auto announce = [&](JitFunction& function) {
    if (!has_monotonic_times_) {
      std::tie(function.loaded_after, function.loaded_before) = std::pair(0, UINT64_MAX);
    }
    announced.push_back(std::move(function));
  };
  if (std::optional<JitFile>& file = compiler.jitdump ? compiler.jitdump : compiler.perf_map) {
    for (JitFunction& function : file->read_more(now() - start_time_, is_last_read)) announce(function);
  }
  if (!is_last_read || !compiler.jitdump || !compiler.perf_map) return;
  // The jitdump is preferred because it has timestamps, but .NET lists some of its code only in the perf map.
  std::set<FileOffset> in_jitdump;
  for (const JitFunction& function : announced) in_jitdump.insert(function.start);
  for (JitFunction& function : compiler.perf_map->read_more(now() - start_time_, true)) {
    if (!in_jitdump.contains(function.start)) announce(function);
  }
}

void JitWatcher::take_used(const CodeTables& tables, std::vector<JitFunction>& used) {
  for (; !code_.empty() && seen_locations_ < tables.locations.size(); ++seen_locations_) {
    const LocationId id{seen_locations_};
    if (const auto code = code_.find(tables.module_of(id)); code != code_.end()) {
      code->second.hits.insert(tables.locations[id].offset);
    }
  }
  for (auto& [module, code] : code_) {
    const std::set<FileOffset>& hits = code.hits;
    size_t size = hits.size();
    for (const Source& source : code.sources) size += code_[source.announcer].announced.size();
    if (hits.empty() || std::exchange(code.size_when_taken, size) == size) continue;

    for (uint64_t generation = 0; generation < code.sources.size(); ++generation) {
      Source& source = code.sources[generation];
      const std::vector<JitFunction>& announced = code_[source.announcer].announced;
      source.was_taken.resize(announced.size());
      for (size_t i = 0; i < announced.size(); ++i) {
        if (source.was_taken[i] || announced[i].loaded_after > source.until) continue;
        const auto hit = hits.lower_bound(announced[i].start);
        if (hit == hits.end() || *hit - announced[i].start >= announced[i].size) continue;
        source.was_taken[i] = true;
        used.push_back(announced[i]);
        used.back().module = module;
        used.back().sequence = generation << 32 | i;
      }
    }
  }
}

}  // namespace profgrind
