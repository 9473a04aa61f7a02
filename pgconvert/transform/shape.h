// Reshapes the stacks of a symbolized profile.
#pragma once

#include "model/profile.h"
#include "pgconvert/transform/thread_aspect.h"

namespace profgrind {

// The compiler may split the rest of a function off as `f.part`. The source has no such call, so it is
// removed.
void join_parts(Profile& profile);
// Removes calls within one object or file, which would otherwise look like recursion.
void join_self_calls(Profile& profile);
// Where a function, or a cycle of functions, directly follows itself in a stack, keeps it once: `a;a;b;c;b;c`
// becomes `a;b;c`. No function's self or inclusive cost changes, and no call is made up.
void collapse_recursion(Profile& profile);
// Reverses every stack, so that the sampled frames become the roots.
void invert(Profile& profile);
// Keeps only the sampled frame of each stack.
void flatten(Profile& profile);

// Merges the stacks that differ only in lines and instructions. Afterwards, lines and instructions are
// meaningless.
void join_by_function(Profile& profile);
// Makes each source file a function. Code without a source file is named after its object.
void group_by_file(Profile& profile);

// Puts each stack under a root that names its process or thread. Throws Error if the profile does not
// identify them.
void split_by(Profile& profile, const ThreadAspect& aspect);

}  // namespace profgrind
