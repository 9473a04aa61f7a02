// A name for each function that no other function has. Readers of callgrind and of folded stacks know a
// function by its name, and would add up two that share one.
#pragma once

#include <functional>
#include <string>

#include "model/profile.h"

namespace profgrind {

using FunctionNames = Table<FunctionId, std::string>;

// Names are printable. Functions in no sample's stack get none. Namesakes within an object each get a remark
// in brackets, such as their source file; across objects, those outside the costliest one get their object's
// name.
FunctionNames name_functions(const Profile& profile, const std::function<int64_t(FunctionId)>& cost_of);

}  // namespace profgrind
