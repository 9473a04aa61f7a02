// Changes to what the frames of a symbolized profile stand for.
#pragma once

#include "model/profile.h"
#include "pgconvert/transform/thread_aspect.h"

namespace profgrind {

// The compiler may split the rest of a function off as `f.part`. Its call is none of the source's, so it
// goes.
void join_parts(Profile& profile);
// For objects and files: a call within one is no recursion.
void join_self_calls(Profile& profile);
// Keeps only the sampled frame of each stack.
void flatten(Profile& profile);
// Makes each source file a function. Code without one goes by its object.
void group_by_file(Profile& profile);

// Puts each stack under a root that names its process or thread. Throws Error if the profile has none.
void split_by(Profile& profile, const ThreadAspect& aspect);

}  // namespace profgrind
