// Gives each function a unique name. Tools that read callgrind files or folded stacks identify a function by
// its name, and would merge two functions that share one.
#pragma once

#include <functional>
#include <string>

#include "pgconvert/analysis/frame_tree.h"

namespace profgrind {

using FunctionNames = Table<FunctionId, std::string>;

// Control characters in names are escaped. A function that is in no stack gets an empty name. Functions with
// the same name in one object each get a suffix in brackets, such as their source file. If they are in
// different objects, those outside the costliest one's object get their object's name as a suffix. `get_tree`
// is called only if such costs are needed.
FunctionNames name_functions(const Profile& profile, const std::function<const FrameTree&()>& get_tree);

}  // namespace profgrind
