// Removes from a profile what the user has left out, so that no writer can put it into an output.
#pragma once

#include "model/profile.h"

namespace profgrind {

// Drops every stack, function, file, object, mapping, thread and process that no row refers to. The profile
// must be symbolized. What stays keeps its order.
void drop_unreferenced(Profile& profile);

// Call this after processes or threads were selected. If the recorded command's process is no longer among
// them, the command is replaced with that of the remaining process, if known.
void drop_other_commands(Profile& profile);

// Keeps only the program of each command.
void drop_arguments(Profile& profile);

}  // namespace profgrind
