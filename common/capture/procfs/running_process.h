// Describes a process that is already running, from /proc, as the records it would have caused.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "capture/records.h"

namespace profgrind {

#if defined(__aarch64__)
inline constexpr const Architecture& own_architecture = aarch64;
#elif defined(__x86_64__)
inline constexpr const Architecture& own_architecture = x86_64;
#else
#error "pgcollect runs on x86-64 and aarch64"
#endif
inline constexpr InstructionSet own_instruction_set = own_architecture.instruction_set;

// The process of a process or thread id. Throws Error if there is none.
uint32_t process_of(uint32_t id);
// The entries of a directory of /proc whose names are ids.
std::vector<uint32_t> numbered_entries(const std::string& directory);
std::vector<uint32_t> threads_of(uint32_t pid);
std::vector<uint32_t> children_of(uint32_t pid);
// With credentials masked.
std::vector<std::string> command_of(uint32_t pid);
// Whether this user has the access that attaching takes.
bool may_inspect(uint32_t pid);
std::string name_of_thread(uint32_t tid);

// Where a blocked thread stands. No other registers can be had without waking it.
struct BlockedCall {
  uint64_t number;  // of the system call; UINT64_MAX if it is blocked elsewhere, as in a page fault
  uint64_t sp;
  uint64_t ip;

  const Architecture& architecture() const;
  // By DWARF number. The unknown ones are 0.
  std::vector<uint64_t> registers() const;
  // `number`, unless it is by the numbering of a 32-bit program.
  uint64_t own_number() const;
  bool operator==(const BlockedCall&) const = default;
};
// Gives nothing if the thread is running, or may not be inspected.
std::optional<BlockedCall> blocked_call_of(uint32_t tid);
// Whether this user may call `blocked_call_of` for the process. Yama may deny that.
bool may_see_blocked_calls(uint32_t pid);
SampleRecord copy_blocked_stack(uint32_t tid, const BlockedCall& call, size_t stack_window,
                                SampleStore& store);

// Its command line, its threads' names and its executable mappings.
std::vector<Record> describe_process(uint32_t pid, uint64_t time);
// A stack, as a sample of `event`, and a switch for each of its threads that is blocked.
std::vector<Record> describe_waits(uint32_t pid, uint64_t time, uint8_t event, size_t stack_window);

}  // namespace profgrind
