#include "capture/jit/late_perf_maps.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "capture/jit/jit_file.h"

namespace profgrind {

void LatePerfMaps::add(const Sample& sample) {
  const CodeTables& code = recording_.code;
  for (; checked_modules_ < code.modules.size(); ++checked_modules_) {
    if (code.modules[ModuleId{checked_modules_}].kind != ModuleKind::anonymous) continue;
    pids_[ModuleId{checked_modules_}] = 0;
    ++unknown_pids_;
  }
  if (unknown_pids_ != 0) {
    const auto found = pids_.find(code.module_of(code.stacks[sample.stack].location));
    const uint32_t pid = recording_.processes[recording_.threads[sample.thread].process].pid;
    if (found != pids_.end() && found->second == 0 && pid != 0) {
      found->second = pid;
      --unknown_pids_;
    }
  }
  next_.add(sample);
}

void LatePerfMaps::finish() {
  const uint64_t end = recording_.info.start_time + recording_.stats.duration;
  uint64_t sequence = UINT64_MAX / 2;
  for (const auto& [module, pid] : pids_) {
    FileDescriptor file = open_jit_file(fmt::format("/tmp/perf-{}.map", pid));
    if (!file || nanoseconds(file.status().st_mtim) < end) continue;
    for (JitFunction& function : JitFile(std::move(file), JitFile::Format::perf_map, 0).read_more(0, true)) {
      function.module = module;
      function.sequence = sequence++;
      function.loaded_after = function.loaded_before = UINT64_MAX;
      recording_.jit_functions.push_back(std::move(function));
    }
  }
}

}  // namespace profgrind
