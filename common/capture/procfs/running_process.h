// Describes a process that is already running, from /proc, as the records it would have caused.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "capture/records.h"

namespace profgrind {

#if defined(__aarch64__)
inline constexpr InstructionSet own_instruction_set = InstructionSet::aarch64;
#elif defined(__x86_64__)
inline constexpr InstructionSet own_instruction_set = InstructionSet::x86_64;
#else
#error "pgcollect runs on x86-64 and aarch64"
#endif

// The process of a process or thread id. Throws Error if there is none.
uint32_t process_of(uint32_t id);
std::vector<uint32_t> threads_of(uint32_t pid);
std::vector<uint32_t> children_of(uint32_t pid);
std::vector<std::string> command_of(uint32_t pid);

// Its threads' names and its executable mappings.
std::vector<Record> describe_process(uint32_t pid, uint64_t time);
// A stack, as a sample of `event`, and a switch for each of its threads that is blocked.
std::vector<Record> describe_waits(uint32_t pid, uint64_t time, uint8_t event, size_t stack_window);

}  // namespace profgrind
