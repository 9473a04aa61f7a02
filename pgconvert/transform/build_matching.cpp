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
struct Family {
  std::vector<ModuleId> modules;
  bool is_guessed = false;  // what only one side of a comparison has, such as `app-old` and `app-new`
};

// Without the remark that tells namesakes apart, which a file that was written before may have.
std::string_view plain_name(std::string_view name) {
  const size_t remark = name.find(" [");
  return name.ends_with(']') && remark != std::string_view::npos &&
                 name.find("](", remark) == std::string_view::npos
             ? name.substr(0, remark)
             : name;
}

// The same for all programs, and for all versions of a library.
std::string_view kin_of(std::string_view file_name) {
  return file_name.find(".so") == std::string_view::npos ? ""
                                                         : file_name.substr(0, file_name.find_first_of(".-"));
}

class BuildMatcher {
 public:
  BuildMatcher(Profile& profile, const Console& console) : profile_(profile), console_(console) {}

  void run() {
    survey();
    for (const auto& [name, family] : find_families()) {
      if (family.modules.size() > 1) match(family);
    }
    if (std::ranges::none_of(accounts_, &Account::is_matched)) return;
    for (const FrameId id : profile_.frames.ids()) move_frame(profile_.frames[id]);
    join_locations();
  }

 private:
  struct Account {
    uint8_t sides = 0;
    std::vector<FunctionId> functions;
    bool has_lines = false;
    bool has_inlines = false;
    bool is_given = false;
    // What is to be done:
    bool is_matched = false;
    bool loses_inlines = false;
    bool loses_lines = false;
  };

  void survey() {
    accounts_.resize(profile_.code.modules.size());
    is_comparison_ = std::ranges::any_of(profile_.rows, &Row::is_base);
    const Table<LocationId, uint8_t> sides = profile_.sampled_locations();
    for (const LocationId id : profile_.code.locations.ids()) {
      const Location& location = profile_.code.locations[id];
      Account& account = accounts_[profile_.code.module_of(id)];
      account.sides |= sides[id];
      account.has_lines |= profile_.frames[location.frames.front()].line != 0;
      account.has_inlines |= location.frames.size() > 1;
      account.is_given |= profile_.given_names(location) != nullptr;
    }
    for (const FunctionId id : profile_.functions.ids()) {
      accounts_[profile_.functions[id].module].functions.push_back(id);
      replacements_.add(id);
    }
  }

  std::map<std::string, Family> find_families() const {
    // Folded stacks name no objects, so their functions may be anyone's.
    const auto name_of = [&](ModuleId id) {
      return profile_.has_folded_input ? std::string_view("/") : base_name(profile_.code.modules[id].path);
    };
    std::map<std::string_view, uint8_t> sides;
    for (const ModuleId id : profile_.code.modules.ids()) sides[name_of(id)] |= accounts_[id].sides;
    std::map<std::string, Family> families;
    for (const ModuleId id : profile_.code.modules.ids()) {
      if (accounts_[id].sides == 0) continue;
      const bool is_guessed = is_comparison_ && sides[name_of(id)] != both_sides &&
                              profile_.code.modules[id].kind == ModuleKind::file;
      Family& family =
          families[is_guessed ? "//" + std::string(kin_of(name_of(id))) : std::string(name_of(id))];
      family.modules.push_back(id);
      family.is_guessed = is_guessed;
    }
    return families;
  }

  void match(const Family& family) {
    std::set<std::string_view> own_names;
    for (const ModuleId module : family.modules) {
      for (const FunctionId id : accounts_[module].functions) {
        if (!accounts_[module].is_given) own_names.insert(profile_.functions[id].name);
      }
    }
    std::map<std::string_view, std::vector<FunctionId>> namesakes;
    for (const ModuleId module : family.modules) {
      for (const FunctionId id : accounts_[module].functions) {
        const std::string& name = profile_.functions[id].name;
        const bool has_our_remark = !own_names.contains(name) && own_names.contains(plain_name(name));
        namesakes[has_our_remark ? plain_name(name) : name].push_back(id);
      }
    }
    for (const auto& [name, group] : namesakes) match_namesakes(group, family.is_guessed);
    std::vector<ModuleId> matched = family.modules;
    std::erase_if(matched, [&](ModuleId id) { return !accounts_[id].is_matched; });
    if (matched.empty()) return;
    level_detail(matched);
    if (!family.is_guessed) return;
    std::vector<std::string> names;
    names.reserve(matched.size());
    for (const ModuleId id : matched) names.emplace_back(base_name(profile_.code.modules[id].path));
    console_.note(fmt::format("comparing the functions of {} by name", list_in_words(names)));
  }

  // Within one build, namesakes are different functions. They stay so if all builds say what differs.
  void match_namesakes(const std::vector<FunctionId>& group, bool needs_both_sides) {
    const auto function = [&](FunctionId id) -> const Function& { return profile_.functions[id]; };
    const auto build_id = [&](FunctionId id) {
      return std::string_view(profile_.code.modules[function(id).module].identity.build_id);
    };
    std::set<ModuleId> modules;
    uint8_t sides = 0;
    for (const FunctionId id : group) {
      modules.insert(function(id).module);
      sides |= accounts_[function(id).module].sides;
    }
    if (modules.size() == 1 || (needs_both_sides && sides != both_sides)) return;

    const auto all_have = [&](auto property) { return std::ranges::all_of(group, property); };
    const bool has_twins = modules.size() < group.size();
    const bool by_file =
        has_twins && all_have([&](FunctionId id) { return function(id).file != no_id<SourceFileId>; });
    const bool by_variant =
        has_twins && all_have([&](FunctionId id) { return function(id).linkage_name.starts_with("_Z"); });
    // An address, as in libfoo.so+0x1a40, means nothing in another build.
    const bool by_build = function(group.front()).name.find("+0x") != std::string::npos &&
                          all_have([&](FunctionId id) { return !build_id(id).empty(); });
    std::map<std::tuple<std::string_view, bool, std::string_view>, std::vector<FunctionId>> kinds;
    for (const FunctionId id : group) {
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
      const Account& account = accounts_[function.module];
      return std::tuple(!profile_.code.modules[function.module].path.empty(), account.sides & input_side,
                        account.has_lines);
    });
    for (const FunctionId id : members) {
      replacements_[id] = best;
      accounts_[profile_.functions[id].module].is_matched = true;
    }
  }

  // Without debug information, the cost of inlined functions is their host's. It must then be so in all
  // builds.
  void level_detail(const std::vector<ModuleId>& modules) {
    const auto bare = std::ranges::find_if(modules, [&](ModuleId id) {
      return !accounts_[id].has_lines && !accounts_[id].is_given &&
             profile_.code.modules[id].kind == ModuleKind::file;
    });
    const bool names_objects =
        std::ranges::none_of(modules, [&](ModuleId id) { return profile_.code.modules[id].path.empty(); });
    const bool loses_inlines =
        names_objects && bare != modules.end() &&
        std::ranges::any_of(modules, [&](ModuleId id) { return accounts_[id].has_inlines; });
    if (loses_inlines) {
      console_.note(
          fmt::format("one build of {} has no debug information, so inlined functions count as their hosts "
                      "in all; keep that build, and name it with --binary",
                      profile_.code.modules[*bare].path));
    }
    const std::string& build_id = profile_.code.modules[modules.front()].identity.build_id;
    const bool is_one_build = !build_id.empty() && std::ranges::all_of(modules, [&](ModuleId id) {
      return profile_.code.modules[id].identity.build_id == build_id;
    });
    for (const ModuleId id : modules) {
      accounts_[id].loses_inlines = loses_inlines;
      accounts_[id].loses_lines = is_comparison_ && !is_one_build;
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
    if (accounts_[module].loses_lines) frame = {frame.function, function.file, 0, {}};
  }

  // In a comparison, stacks cancel out only if their locations are the same.
  void join_locations() {
    FlatMap<Frame::Key, FrameId> frames;
    std::map<Frames, LocationId> by_frames;
    Table<LocationId, LocationId> locations;
    for (const LocationId id : profile_.code.locations.ids()) {
      locations.add(id);
      const Account& account = accounts_[profile_.code.module_of(id)];
      if (!account.is_matched) continue;
      Location& location = profile_.code.locations[id];
      location.is_as_given = false;
      if (account.loses_inlines) location.frames = {location.frames.back()};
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
  Table<ModuleId, Account> accounts_;
  Table<FunctionId, FunctionId> replacements_;
  bool is_comparison_ = false;
};

}  // namespace

void match_builds(Profile& profile, const Console& console) {
  BuildMatcher(profile, console).run();
}

}  // namespace profgrind
