// Names processes for people: by their program, and by the arguments that tell its runs apart.
#pragma once

#include <string>

#include "model/processes.h"

namespace profgrind {

// The kernel cuts the name of a thread or process to this many bytes.
inline constexpr size_t longest_task_name = 15;

// The name that the process got from `exec`, even if it has renamed itself since.
std::string program_name(const Process& process);

// For each process, returns a few distinguishing arguments: its source file, and the arguments that are
// rarest among the processes of the same program. The text is empty if the command is unknown or has no such
// arguments.
Table<ProcessId, std::string> distinguishing_arguments(const Table<ProcessId, Process>& processes);

}  // namespace profgrind
