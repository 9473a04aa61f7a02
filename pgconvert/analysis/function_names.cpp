#include "pgconvert/analysis/function_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/file.h"
#include "base/flat_map.h"
#include "base/text.h"
#include "model/short_name.h"

namespace profgrind {
namespace {

using Group = std::vector<FunctionId>;

std::string_view last_components(std::string_view path, int count) {
  size_t start = path.size();
  while (count-- > 0 && start != 0 && start != std::string_view::npos) start = path.rfind('/', start - 1);
  return path.substr(start + 1);
}

class Namer {
 public:
  Namer(const Profile& profile, const std::function<const FrameTree&()>& get_tree)
      : profile_(profile), get_tree_(get_tree), names_(profile.functions.size()) {}

  FunctionNames run() {
    const Table<FrameId, uint8_t> is_hit = profile_.sampled_frames();
    for (const FrameId frame : is_hit.ids()) {
      const FunctionId id = profile_.frames[frame].function;
      if (is_hit[frame] != 0 && names_[id].empty()) names_[id] = printable(profile_.functions[id].name);
    }
    std::vector<Group> groups = find_duplicates();
    if (groups.empty()) return std::move(names_);
    for (const Group& group : groups) tell_apart(group);
    // Appends a number to names that are still equal, including any that became equal through a suffix.
    while (!(groups = find_duplicates()).empty()) {
      for (const Group& group : groups) {
        for (size_t i = 1; i < group.size(); ++i) names_[group[i]] += fmt::format(" [#{}]", i + 1);
      }
    }
    return std::move(names_);
  }

 private:
  std::vector<Group> find_duplicates() const {
    FlatMap<std::string_view, FunctionId> first_with_name;
    first_with_name.reserve(names_.size());
    std::map<FunctionId, Group> groups;
    for (const FunctionId id : names_.ids()) {
      if (names_[id].empty()) continue;
      const FunctionId first = first_with_name.try_emplace(names_[id], id).first->second;
      if (first != id) groups.try_emplace(first, Group{first}).first->second.push_back(id);
    }
    std::vector<Group> result;
    result.reserve(groups.size());
    for (auto& [first, group] : groups) result.push_back(std::move(group));
    return result;
  }

  void tell_apart(const Group& group) {
    std::map<ModuleId, Group> by_module;
    for (const FunctionId id : group) by_module[profile_.functions[id].module].push_back(id);
    const auto cost_of = [&](FunctionId id) { return std::abs(get_tree_().cost_of(id, 0).inclusive); };
    const FunctionId costliest =
        by_module.size() == 1 ? group.front() : *std::ranges::max_element(group, {}, cost_of);
    for (const auto& [module, members] : by_module) {
      if (members.size() > 1) tell_apart_within_module(members);
      if (module == profile_.functions[costliest].module) continue;
      const std::string& path = profile_.code.modules[module].path;
      for (const FunctionId id : members) {
        add_suffix(id, names_[id] == base_name(path) ? path : base_name(path));
      }
    }
  }

  // Uses the first kind of suffix that is different for each function.
  void tell_apart_within_module(const Group& group) {
    const auto file = [&](const Function& function, int components) {
      if (function.file == no_id<SourceFileId>) return std::string();
      return std::string(last_components(profile_.source_files[function.file].path, components));
    };
    const std::initializer_list<std::function<std::string(const Function&)>> kinds{
        [](const Function& function) { return function.is_deleting_destructor() ? "deleting" : ""; },
        [&](const Function& function) { return file(function, 1); },
        [&](const Function& function) { return file(function, 2); },
        [&](const Function& function) {
          return function.line == 0 ? "" : fmt::format("{}:{}", file(function, 1), function.line);
        },
        [&](const Function& function) { return function.type_arguments; },
        [&](const Function& function) {
          return function.entry.value == 0 ? "" : fmt::format("{:#x}", function.entry.value);
        },
    };
    for (const auto& kind : kinds) {
      std::set<std::string> seen;
      if (std::ranges::all_of(
              group, [&](FunctionId id) { return seen.insert(kind(profile_.functions[id])).second; })) {
        for (const FunctionId id : group) add_suffix(id, kind(profile_.functions[id]));
        return;
      }
    }
  }

  void add_suffix(FunctionId id, std::string_view text) {
    if (!text.empty()) names_[id] += " " + in_brackets(printable(text));
  }

  const Profile& profile_;
  const std::function<const FrameTree&()>& get_tree_;
  FunctionNames names_;
};

}  // namespace

FunctionNames name_functions(const Profile& profile, const std::function<const FrameTree&()>& get_tree) {
  return Namer(profile, get_tree).run();
}

}  // namespace profgrind
