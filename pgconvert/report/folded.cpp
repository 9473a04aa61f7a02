// Writes folded stacks, `root;caller;leaf value`, for flame graph tools.
#include <algorithm>

#include "base/flat_map.h"
#include "pgconvert/report/report.h"

namespace profgrind {
namespace {

enum class StackPathId : uint32_t {};

// Stacks that differ only in lines are one path.
struct Path {
  FunctionId function{};
  int64_t value = 0;
  std::vector<StackPathId> children;
};

constexpr StackPathId root{0};

Table<StackPathId, Path> merge_paths(const Report& report) {
  const FrameTree& tree = report.tree;
  Table<StackPathId, Path> paths(1);
  Table<NodeId, StackPathId> path_of(tree.nodes.size());
  FlatMap<std::pair<StackPathId, FunctionId>, StackPathId> known;
  for (const NodeId id : tree.nodes.ids()) {
    const FrameTree::Node& node = tree.nodes[id];
    const StackPathId parent = node.parent == no_id<NodeId> ? root : path_of[node.parent];
    path_of[id] = find_or_make(known, {parent, node.function}, [&] {
      const StackPathId path = paths.add({.function = node.function, .children = {}});
      return paths[parent].children.emplace_back(path);
    });
    paths[path_of[id]].value += tree.self[id][report.settings.value];
  }
  return paths;
}

}  // namespace

std::string as_folded(const Report& report) {
  // The format has no escape for its separator, which Rust's array types contain.
  FunctionNames names = report.names;
  for (std::string& name : names) std::ranges::replace(name, ';', ',');

  Table<StackPathId, Path> paths = merge_paths(report);
  std::string out;
  std::string stack;
  std::vector<std::pair<StackPathId, size_t>> pending{{root, 0}};  // with the length of its callers' text
  while (!pending.empty()) {
    const auto [id, callers_length] = pending.back();
    pending.pop_back();
    Path& path = paths[id];
    stack.resize(callers_length);
    if (id != root) stack.append(stack.empty() ? "" : ";").append(names[path.function]);
    if (path.value != 0) out.append(stack).append(" ").append(std::to_string(path.value)).append("\n");

    std::ranges::sort(path.children, std::greater(),
                      [&](StackPathId child) -> const std::string& { return names[paths[child].function]; });
    for (const StackPathId child : path.children) pending.emplace_back(child, stack.size());
  }
  return out;
}

}  // namespace profgrind
