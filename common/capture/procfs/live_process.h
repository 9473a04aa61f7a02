// Reads the memory and the /proc entries of a running process, which may be in other namespaces.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/address.h"

namespace profgrind {

// Returns fewer than `count` bytes, or none, if the memory cannot be read.
std::string read_process_memory(uint32_t tid, RuntimeAddress address, size_t count);
// Returns the number of bytes read.
size_t read_process_memory(uint32_t tid, RuntimeAddress address, std::span<char> buffer);

// Turns a path as the process sees it, perhaps in a container, into one that the collector can open.
std::string path_in_process(uint32_t tid, std::string_view path);

// The contents of /proc/TID/status. All fields are empty if the thread is gone.
class ProcessStatus {
 public:
  explicit ProcessStatus(uint32_t tid);

  std::string_view operator[](std::string_view key) const;
  // 0 if the field is missing.
  uint64_t number(std::string_view key) const { return last_number(key).value_or(0); }
  // Some fields are lists, such as a pid in each namespace from the outermost to the thread's own.
  std::optional<uint64_t> last_number(std::string_view key) const;

 private:
  std::string text_;
};

// Times are in nanoseconds, to within some milliseconds.
struct ProcessState {
  bool has_ended = false;         // the process is a zombie
  bool is_in_background = false;  // it is not in its terminal's foreground process group
  uint64_t start_time = 0;        // since the epoch
  uint64_t system_time = 0;
  // The CPU time of the descendants that have been waited for:
  uint64_t children_user_time = 0;
  uint64_t children_system_time = 0;
  bool is_exiting = false;  // the main thread is exiting
  uint64_t thread_count = 0;
  uint32_t parent = 0;
  uint64_t stack_start = 0;                       // of the main thread; 0 if hidden from this user
  std::optional<int> wait_status = std::nullopt;  // set once exiting, unless hidden from this user
};

std::optional<ProcessState> process_state(uint32_t pid);
// The kernel's copy of a stack stops at the first page that was never touched, such as one inside a large,
// unused buffer. This function reads the outermost `size` bytes of the main thread's stack, which maps the
// shared zero page into such holes, so that later copies are complete.
void map_untouched_stack(uint32_t pid, size_t size);
// Also true for a thread that is gone.
bool is_exiting(uint32_t tid);

// The offset that this process's time namespace adds to CLOCK_MONOTONIC. Perf timestamps do not include it.
uint64_t time_namespace_offset();

}  // namespace profgrind
