#include "model/function_paths.h"

#include "model/stack_interner.h"

namespace profgrind {

FunctionPaths::FunctionPaths(const Profile& profile) {
  paths.reserve(profile.code.stacks.size() + 1);
  paths.add({no_id<FunctionPathId>, no_id<FunctionId>});
  TreeInterner<FunctionPathId, Path, &Path::function> interner(paths);
  of_stack.reserve(profile.code.stacks.size());
  for (const StackNode& node : profile.code.stacks) {
    FunctionPathId path = node.parent == no_id<StackId> ? root : of_stack[node.parent];
    const Frames& frames = profile.frames_at(node.location);
    for (size_t i = frames.size(); i-- > 0;) path = interner.push(path, profile.frames[frames[i]].function);
    of_stack.add(path);
  }
}

Table<FunctionPathId, int64_t> FunctionPaths::sums(const Profile& profile, size_t value) const {
  Table<FunctionPathId, int64_t> result(paths.size());
  for (size_t i = 0; i < profile.rows.size(); ++i) {
    result[of_stack[profile.rows[i].stack]] += profile.values_of(i)[value];
  }
  return result;
}

}  // namespace profgrind
