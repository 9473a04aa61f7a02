// Follows the JIT files of the processes that generate code, and keeps the functions that were hit.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "perf/jit_file.h"
#include "perf/module_catalog.h"

namespace profgrind {

class JitWatcher {
 public:
  explicit JitWatcher(uint64_t start_time) : start_time_(start_time) {}

  static bool is_jitdump(std::string_view path);

  // Starts looking for the process's perf map, which may appear at any time.
  void watch(ModuleId module, uint32_t pid, uint32_t tid);
  void add_jitdump(ModuleId module, uint32_t tid, const std::string& path);
  void read_files();
  // Reads the files for the last time, and closes them.
  void process_ended(ModuleId module);
  void finish();

  // Moves the functions in which something was hit to `used`. The others may still be hit later.
  void take_used(const ModuleCatalog& catalog, std::vector<JitFunction>& used);

 private:
  struct Compiler {
    FileDescriptor directory;  // the process's /tmp, held open since a container's vanishes with it
    std::string map_name;
    uint64_t process_start = 0;
    std::optional<JitFile> perf_map;
    std::optional<JitFile> jitdump;
  };

  void read_files(ModuleId module, Compiler& compiler, bool is_last_read);

  uint64_t start_time_;
  uint64_t sequence_ = 0;
  std::map<ModuleId, Compiler> compilers_;
  std::vector<JitFunction> unused_;
};

}  // namespace profgrind
