// Reads a running process's state from /proc, and turns it into the records that it would have produced.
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

// Returns the pid that a process or thread id belongs to. Throws Error if there is no such process.
uint32_t process_of(uint32_t id);
// The entries of a directory of /proc whose names are ids.
std::vector<uint32_t> numbered_entries(const std::string& directory);
std::vector<uint32_t> threads_of(uint32_t pid);
std::vector<uint32_t> children_of(uint32_t pid);
// Returns the process's command line, with credentials masked.
std::vector<std::string> command_of(uint32_t pid);
// Whether this user has the permission that is needed to attach to the process.
bool may_inspect(uint32_t pid);
std::string name_of_thread(uint32_t tid);

// The system call, stack pointer and instruction pointer of a blocked thread. No other registers can be read
// without waking the thread.
struct BlockedCall {
  uint64_t number;  // the system call's number; UINT64_MAX if blocked elsewhere, as in a page fault
  uint64_t sp;
  uint64_t ip;

  const Architecture& architecture() const;
  // Returns the registers, indexed by DWARF number. Unknown registers are 0.
  std::vector<uint64_t> registers() const;
  // Returns `number`, or UINT64_MAX for a 32-bit program, whose system calls are numbered differently.
  uint64_t own_number() const;
  bool operator==(const BlockedCall&) const = default;
};
// Returns nothing if the thread is running, or may not be inspected.
std::optional<BlockedCall> blocked_call_of(uint32_t tid);
// Whether this user may call `blocked_call_of` for the process. Yama may deny that.
bool may_see_blocked_calls(uint32_t pid);
SampleRecord copy_blocked_stack(uint32_t tid, const BlockedCall& call, size_t stack_window,
                                SampleStore& store);

// Returns records for the process's command line, its threads' names and its executable mappings.
std::vector<Record> describe_process(uint32_t pid, uint64_t time);
// Returns a sample of `event` with the stack, and a context switch record, for each blocked thread.
std::vector<Record> describe_waits(uint32_t pid, uint64_t time, uint8_t event, size_t stack_window);

}  // namespace profgrind
