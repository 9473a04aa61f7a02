// The stacks of a symbolized profile as a tree of functions. Stacks that differ only in lines are one path.
#pragma once

#include "model/profile.h"

namespace profgrind {

enum class FunctionPathId : uint32_t {};

struct FunctionPaths {
  struct Path {
    FunctionPathId parent;  // lower than this path's id
    FunctionId function;
  };
  static constexpr FunctionPathId root{0};  // the empty path

  explicit FunctionPaths(const Profile& profile);

  // For each path, the sum of the samples whose stacks end in it.
  Table<FunctionPathId, int64_t> sums(const Profile& profile, size_t value) const;

  Table<FunctionPathId, Path> paths;
  Table<StackId, FunctionPathId> of_stack;
};

}  // namespace profgrind
