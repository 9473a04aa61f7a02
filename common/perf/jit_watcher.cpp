#include "perf/jit_watcher.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/clock.h"
#include "perf/live_process.h"

namespace profgrind {

bool JitWatcher::is_jitdump(std::string_view path) {
  return base_name(path).starts_with("jit-") && path.ends_with(".dump");
}

void JitWatcher::watch(ModuleId module, uint32_t pid, uint32_t tid) {
  const auto open_directory = [](const std::string& path) {
    return FileDescriptor(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  };
  Compiler& compiler = compilers_[module];
  compiler.directory = open_directory(path_in_process(tid, "/tmp"));
  if (!compiler.directory) compiler.directory = open_directory("/tmp");
  // The last of these is the number that the process has in its own namespace.
  const std::string pids = process_status(tid, "NStgid").value_or(std::to_string(pid));
  compiler.map_name = fmt::format("perf-{}.map", pids.substr(pids.rfind('\t') + 1));
  compiler.process_start = process_start_time(pid).value_or(now(CLOCK_REALTIME) - (now() - start_time_));
}

void JitWatcher::add_jitdump(ModuleId module, uint32_t tid, const std::string& path) {
  std::optional<JitFile>& jitdump = compilers_[module].jitdump;
  if (jitdump) return;
  FileDescriptor file = open_regular_file(path_in_process(tid, path));
  jitdump.emplace(file ? std::move(file) : open_regular_file(path), JitFile::Format::jitdump, start_time_);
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
  if (!compiler.perf_map) {
    // An earlier process with the same number may have left its map behind. File times lag by a tick.
    constexpr uint64_t clock_slack = 20 * millisecond;
    FileDescriptor file =
        open_regular_file(fmt::format("/proc/self/fd/{}/{}", compiler.directory.get(), compiler.map_name));
    if (file && nanoseconds(file.status().st_mtim) + clock_slack >= compiler.process_start) {
      compiler.perf_map.emplace(std::move(file), JitFile::Format::perf_map, start_time_);
    }
  }
  // Where a process writes both, they say the same, and jitdump has the times.
  std::optional<JitFile>& file = compiler.jitdump ? compiler.jitdump : compiler.perf_map;
  if (!file) return;
  for (JitFunction& function : file->read_more(now() - start_time_, is_last_read)) {
    function.module = module;
    function.sequence = sequence_++;
    unused_.push_back(std::move(function));
  }
}

void JitWatcher::take_used(const ModuleCatalog& catalog, std::vector<JitFunction>& used) {
  std::erase_if(unused_, [&](const JitFunction& function) {
    const std::set<FileOffset>& hits = catalog.hits(function.module);
    const auto hit = hits.lower_bound(function.start);
    if (hit == hits.end() || *hit - function.start >= function.size) return false;
    used.push_back(function);
    return true;
  });
}

}  // namespace profgrind
