// Reads the perf maps and jitdump files of processes that generate code, and keeps the functions that appear
// in samples.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capture/jit/jit_file.h"

namespace profgrind {

class JitWatcher {
 public:
  // `is_live` is true if the processes are running now.
  JitWatcher(uint64_t start_time, bool is_live, bool has_monotonic_times)
      : start_time_(start_time), is_live_(is_live), has_monotonic_times_(has_monotonic_times) {}

  static bool is_jitdump(std::string_view path);

  // Starts looking for the process's perf map, which may appear at any time.
  void watch(ModuleId module, uint32_t pid, uint32_t tid);
  // A forked process also has the functions that its parent had announced by then. `time` is counted from
  // the start of the recording.
  void inherit(ModuleId module, ModuleId parent, uint64_t time);
  void add_jitdump(ModuleId module, uint32_t tid, const std::string& path);
  bool is_watching() const { return !compilers_.empty(); }
  void read_files();
  // Reads the files for the last time, and closes them.
  void process_ended(ModuleId module);
  void finish();

  // Appends the functions that have been hit since the last call.
  void take_used(const CodeTables& tables, std::vector<JitFunction>& used);

 private:
  struct Compiler {
    FileDescriptor directory;  // the process's /tmp, held open since a container's vanishes with it
    std::string map_name;
    uint32_t live_tid = 0;
    std::optional<uint64_t> user;  // the process's uid when it was first seen
    uint64_t process_start = 0;
    uint64_t map_absent_until = 0;
    std::optional<JitFile> perf_map;
    std::optional<JitFile> jitdump;
  };

  // The functions that one process announced up to the time `until`. A module of generated code has one
  // Source for its own process, and one for each ancestor that it was forked from.
  struct Source {
    ModuleId announcer{};
    uint64_t until = UINT64_MAX;
    std::vector<bool> was_taken = {};
  };
  struct GeneratedCode {
    std::set<FileOffset> hits;  // the addresses that appear in stacks
    std::vector<JitFunction> announced;
    std::vector<Source> sources;  // the ancestors first, and the module itself last
    size_t size_when_taken = 0;  // its hits plus its announcements at the last `take_used`, to detect changes
  };

  void read_files(ModuleId module, Compiler& compiler, bool is_last_read);

  static FileDescriptor open_trusted(const std::string& path, const Compiler& compiler);

  uint64_t start_time_;
  bool is_live_;
  bool has_monotonic_times_;
  uint32_t seen_locations_ = 0;
  std::map<ModuleId, Compiler> compilers_;
  std::map<ModuleId, GeneratedCode> code_;
};

}  // namespace profgrind
