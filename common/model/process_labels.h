// Names processes for people: by their program, and by the arguments that tell its runs apart.
#pragma once

#include <string>

#include "model/processes.h"

namespace profgrind {

// The kernel cuts the name of a thread or process to this many bytes.
inline constexpr size_t longest_task_name = 15;

// The name that the process got from `exec`, whatever it has called itself since.
std::string program_name(const Process& process);

// For each process, a few of its arguments: its source file, and the rarest ones among the processes of the
// same program. The text is empty if the command is unknown or tells nothing.
Table<ProcessId, std::string> telling_arguments(const Table<ProcessId, Process>& processes);

}  // namespace profgrind
