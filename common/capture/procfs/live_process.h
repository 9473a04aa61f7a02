// What can be learnt of a process that is still running, whichever namespaces it lives in.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/address.h"

namespace profgrind {

// Fewer bytes than `count`, or none, where the memory cannot be read.
std::string read_process_memory(uint32_t tid, RuntimeAddress address, size_t count);
// Gives the number of bytes that it has read.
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
  bool has_ended = false;         // and waits to be reaped
  bool is_in_background = false;  // of its terminal
  uint64_t start_time = 0;        // since the epoch
  uint64_t system_time = 0;
  // Of the descendants that have been waited for:
  uint64_t children_user_time = 0;
  uint64_t children_system_time = 0;
  bool is_exiting = false;  // its main thread is
  uint64_t thread_count = 0;
  uint32_t parent = 0;
  uint64_t stack_start = 0;                       // of its main thread; 0 if this user may not know
  std::optional<int> wait_status = std::nullopt;  // once it is exiting, if this user may know
};

std::optional<ProcessState> process_state(uint32_t pid);
// The kernel's copy of a stack stops at the first page that was never touched, such as one inside a large,
// unused buffer. Reading a page maps the shared zero page there, so this lets copies of the main thread's
// outermost `size` bytes get through.
void map_untouched_stack(uint32_t pid, size_t size);
// Also true for a thread that is gone.
bool is_exiting(uint32_t tid);

// What this process's time namespace adds to CLOCK_MONOTONIC. The timestamps of perf events lack it.
uint64_t time_namespace_offset();

}  // namespace profgrind
