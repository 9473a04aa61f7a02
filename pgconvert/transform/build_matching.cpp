#include "pgconvert/transform/build_matching.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/file.h"
#include "base/flat_map.h"
#include "base/text.h"

namespace profgrind {
namespace {

using enum Profile::Side;

// Modules that stand for the same program or library.
struct BuildGroup {
  std::vector<ModuleId> modules;
  bool is_guessed = false;  // their names differ between the sides, as with `app-old` and `app-new`
};

// Removes a suffix such as " [util.c]", which an earlier output may have added to tell equal names apart.
std::string_view without_suffix(std::string_view name) {
  const size_t suffix = name.find(" [");
  return name.ends_with(']') && suffix != std::string_view::npos &&
                 name.find("](", suffix) == std::string_view::npos
             ? name.substr(0, suffix)
             : name;
}

// Returns "libfoo" for any version of libfoo.so, and nothing for a program.
std::string_view library_name(std::string_view file_name) {
  return file_name.find(".so") == std::string_view::npos ? ""
                                                         : file_name.substr(0, file_name.find_first_of(".-"));
}

class BuildMatcher {
 public:
  BuildMatcher(Profile& profile, const Console& console) : profile_(profile), console_(console) {}

  bool run() {
    inspect_builds();
    for (const auto& [name, group] : group_builds()) {
      if (group.modules.size() > 1) match(group);
    }
    if (std::ranges::none_of(builds_, &Build::is_matched)) return false;
    for (const FrameId id : profile_.frames.ids()) move_frame(profile_.frames[id]);
    join_locations();
    return true;
  }

 private:
  struct Build {
    uint8_t sides = 0;
    std::vector<FunctionId> functions;
    bool has_lines = false;
    bool has_inlines = false;
    bool is_imported = false;
    // The changes that matching has decided on:
    bool is_matched = false;
    bool loses_inlines = false;
    bool loses_lines = false;
  };

  void inspect_builds() {
    builds_.resize(profile_.code.modules.size());
    is_comparison_ = std::ranges::any_of(profile_.rows, &Row::is_base);
    const Table<LocationId, uint8_t> sides = profile_.sampled_locations();
    for (const LocationId id : profile_.code.locations.ids()) {
      const SymbolizedLocation& location = profile_.symbolized[id];
      Build& build = builds_[profile_.code.module_of(id)];
      build.sides |= sides[id];
      build.has_lines |= profile_.frames[location.frames.front()].line != 0;
      build.has_inlines |= location.frames.size() > 1;
      build.is_imported |= !profile_.imported.lines_at(id).empty();
    }
    for (const FunctionId id : profile_.functions.ids()) {
      builds_[profile_.functions[id].module].functions.push_back(id);
      replacements_.add(id);
    }
  }

  std::map<std::string, BuildGroup> group_builds() const {
    // Folded stacks name no objects, so their functions may belong to any of them.
    const auto name_of = [&](ModuleId id) {
      return profile_.has_folded_input ? std::string_view("/") : base_name(profile_.code.modules[id].path);
    };
    std::map<std::string_view, uint8_t> sides;
    for (const ModuleId id : profile_.code.modules.ids()) sides[name_of(id)] |= builds_[id].sides;
    std::map<std::string, BuildGroup> groups;
    for (const ModuleId id : profile_.code.modules.ids()) {
      if (builds_[id].sides == 0) continue;
      const bool is_guessed = is_comparison_ && sides[name_of(id)] != both_sides &&
                              profile_.code.modules[id].kind == ModuleKind::file;
      BuildGroup& group =
          groups[is_guessed ? "//" + std::string(library_name(name_of(id))) : std::string(name_of(id))];
      group.modules.push_back(id);
      group.is_guessed = is_guessed;
    }
    return groups;
  }

  void match(const BuildGroup& group) {
    std::set<std::string_view> recorded_names;
    for (const ModuleId module : group.modules) {
      for (const FunctionId id : builds_[module].functions) {
        if (!builds_[module].is_imported) recorded_names.insert(profile_.functions[id].name);
      }
    }
    std::map<std::string_view, std::vector<FunctionId>> by_name;
    for (const ModuleId module : group.modules) {
      for (const FunctionId id : builds_[module].functions) {
        const std::string& name = profile_.functions[id].name;
        const bool has_our_suffix =
            !recorded_names.contains(name) && recorded_names.contains(without_suffix(name));
        by_name[has_our_suffix ? without_suffix(name) : name].push_back(id);
      }
    }
    for (const auto& [name, functions] : by_name) match_same_named(functions, group.is_guessed);
    std::vector<ModuleId> matched = group.modules;
    std::erase_if(matched, [&](ModuleId id) { return !builds_[id].is_matched; });
    if (matched.empty()) return;
    equalize_detail(matched);
    if (!group.is_guessed) return;
    std::vector<std::string> names;
    names.reserve(matched.size());
    for (const ModuleId id : matched) names.emplace_back(base_name(profile_.code.modules[id].path));
    console_.note(fmt::format("comparing the functions of {} by name", list_in_words(names)));
  }

  // Within one build, functions with the same name are different functions. They stay apart if every build
  // has
  // the information that tells them apart.
  void match_same_named(const std::vector<FunctionId>& functions, bool needs_both_sides) {
    const auto function = [&](FunctionId id) -> const Function& { return profile_.functions[id]; };
    const auto build_id = [&](FunctionId id) {
      return std::string_view(profile_.code.modules[function(id).module].identity.build_id);
    };
    std::set<ModuleId> modules;
    uint8_t sides = 0;
    for (const FunctionId id : functions) {
      modules.insert(function(id).module);
      sides |= builds_[function(id).module].sides;
    }
    if (modules.size() == 1 || (needs_both_sides && sides != both_sides)) return;

    const auto all_have = [&](auto property) { return std::ranges::all_of(functions, property); };
    const bool has_duplicates = modules.size() < functions.size();
    const bool by_file =
        has_duplicates && all_have([&](FunctionId id) { return function(id).file != no_id<SourceFileId>; });
    const bool by_variant = has_duplicates && all_have([&](FunctionId id) {
                              return function(id).linkage_name.starts_with("_Z");
                            });
    // An address, as in libfoo.so+0x1a40, means nothing in another build.
    const bool by_build = function(functions.front()).name.find("+0x") != std::string::npos &&
                          all_have([&](FunctionId id) { return !build_id(id).empty(); });
    std::map<std::tuple<std::string_view, bool, std::string_view>, std::vector<FunctionId>> kinds;
    for (const FunctionId id : functions) {
      kinds[{by_file ? base_name(profile_.source_files[function(id).file].path) : "",
             by_variant && function(id).is_deleting_destructor(), by_build ? build_id(id) : ""}]
          .push_back(id);
    }
    for (const auto& [kind, members] : kinds) join(members);
  }

  void join(const std::vector<FunctionId>& members) {
    if (members.size() == 1) return;
    const FunctionId best = *std::ranges::max_element(members, {}, [&](FunctionId id) {
      const Function& function = profile_.functions[id];
      const Build& build = builds_[function.module];
      return std::tuple(!profile_.code.modules[function.module].path.empty(), build.sides & input_side,
                        build.has_lines);
    });
    for (const FunctionId id : members) {
      replacements_[id] = best;
      builds_[profile_.functions[id].module].is_matched = true;
    }
  }

  // A build without debug information counts inlined code in the function that it was inlined into. The other
  // builds must then do the same.
  void equalize_detail(const std::vector<ModuleId>& modules) {
    const auto without_lines = std::ranges::find_if(modules, [&](ModuleId id) {
      return !builds_[id].has_lines && !builds_[id].is_imported &&
             profile_.code.modules[id].kind == ModuleKind::file;
    });
    const bool names_objects =
        std::ranges::none_of(modules, [&](ModuleId id) { return profile_.code.modules[id].path.empty(); });
    const bool loses_inlines =
        names_objects && without_lines != modules.end() &&
        std::ranges::any_of(modules, [&](ModuleId id) { return builds_[id].has_inlines; });
    if (loses_inlines) {
      console_.note(
          fmt::format("one build of {} has no debug information, so inlined functions count as their hosts "
                      "in all; keep that build, and name it with --binary",
                      profile_.code.modules[*without_lines].path));
    }
    const std::string& build_id = profile_.code.modules[modules.front()].identity.build_id;
    const bool is_one_build = !build_id.empty() && std::ranges::all_of(modules, [&](ModuleId id) {
      return profile_.code.modules[id].identity.build_id == build_id;
    });
    for (const ModuleId id : modules) {
      builds_[id].loses_inlines = loses_inlines;
      builds_[id].loses_lines = is_comparison_ && !is_one_build;
    }
  }

  void move_frame(Frame& frame) const {
    const ModuleId module = profile_.functions[frame.function].module;
    frame.function = replacements_[frame.function];
    const Function& function = profile_.functions[frame.function];
    const std::string& build_id = profile_.code.modules[module].identity.build_id;
    if (function.module != module &&
        (build_id.empty() || build_id != profile_.code.modules[function.module].identity.build_id)) {
      frame.instruction = {};
    }
    if (builds_[module].loses_lines) frame = {frame.function, function.file, 0, {}};
  }

  // In a comparison, stacks cancel out only if their locations are the same.
  void join_locations() {
    FlatMap<Frame::Key, FrameId> frames;
    std::map<Frames, LocationId> by_frames;
    Table<LocationId, LocationId> locations;
    for (const LocationId id : profile_.code.locations.ids()) {
      locations.add(id);
      const Build& build = builds_[profile_.code.module_of(id)];
      if (!build.is_matched) continue;
      SymbolizedLocation& location = profile_.symbolized[id];
      if (build.loses_inlines) location.frames = {location.frames.back()};
      for (FrameId& frame_id : location.frames) {
        const Frame& frame = profile_.frames[frame_id];
        frame_id = frames.try_emplace(frame.key(), frame_id).first->second;
      }
      if (is_comparison_) locations[id] = by_frames.try_emplace(location.frames, id).first->second;
    }
    for (StackNode& node : profile_.code.stacks) node.location = locations[node.location];
  }

  Profile& profile_;
  const Console& console_;
  Table<ModuleId, Build> builds_;
  Table<FunctionId, FunctionId> replacements_;
  bool is_comparison_ = false;
};

}  // namespace

bool match_builds(Profile& profile, const Console& console) {
  return BuildMatcher(profile, console).run();
}

}  // namespace profgrind
