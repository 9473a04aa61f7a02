// A name for each function that no other function has. Readers of callgrind and of folded stacks know a
// function by its name, and would add up two that share one.
#pragma once

#include <functional>
#include <string>

#include "pgconvert/analysis/frame_tree.h"

namespace profgrind {

using FunctionNames = Table<FunctionId, std::string>;

// Names are printable. A function that is in no row's stack gets none. Functions with the same name in one
// object each get a suffix in brackets, such as their source file. Across objects, all but the costliest get
// their object's name. `get_tree` is called only if such costs are needed.
FunctionNames name_functions(const Profile& profile, const std::function<const FrameTree&()>& get_tree);

}  // namespace profgrind
