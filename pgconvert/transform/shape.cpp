#include "pgconvert/transform/shape.h"

#include <map>

#include "base/error.h"
#include "base/file.h"
#include "base/flat_map.h"
#include "base/text.h"
#include "model/limits.h"
#include "model/restored_frames.h"
#include "model/short_name.h"
#include "model/stack_interner.h"
#include "pgconvert/transform/restack.h"

namespace profgrind {
namespace {

// Where a function calls itself and `applies(caller, callee)` holds, removes the calling frame. To save time,
// `applies` is first asked about each callee alone, with a null caller.
template <class Applies>
void remove_self_calls(Profile& profile, Applies applies) {
  FlatMap<LocationId, LocationId> outer_parts;
  Table<LocationId, uint8_t> may_apply;
  for (const SymbolizedLocation& location : profile.symbolized) may_apply.add(applies(nullptr, location));
  restack(profile, [&](StackId parent, const StackNode& node) {
    if (may_apply[node.location] != 0 && parent != no_id<StackId>) {
      const StackNode above = profile.code.stacks[parent];
      const SymbolizedLocation& caller = profile.symbolized[above.location];
      const SymbolizedLocation& callee = profile.symbolized[node.location];
      if (applies(&caller, callee) &&
          profile.frames[caller.frames.front()].function == profile.frames[callee.frames.back()].function) {
        const LocationId rest = find_or_make(outer_parts, above.location,
                                             [&] { return add_outer_part(profile, above.location, 1); });
        parent = rest == no_id<LocationId> ? above.parent : profile.code.stacks.add({above.parent, rest});
      }
    }
    return profile.code.stacks.add({parent, node.location});
  });
}

// In a stripped binary, a jump to a function's own .cold piece looks like a tail call, and so does one
// between two variants of a constructor. Debug information reveals that they are one function.
void join_jumps_within_functions(Profile& profile) {
  const auto function_at = [&](LocationId id) {
    return profile.frames[profile.frames_at(id).back()].function;
  };
  Table<LocationId, uint8_t> may_be_jump;
  for (const LocationId id : profile.code.locations.ids()) {
    may_be_jump.add(is_left_without_call(profile.code, profile.code.locations[id]) &&
                    profile.imported.find(id) == nullptr);
  }
  const auto is_reached_by_jump = [&](const StackNode& node) {
    if (node.parent == no_id<StackId>) return false;
    const LocationId above = profile.code.stacks[node.parent].location;
    return may_be_jump[above] != 0 && function_at(above) == function_at(node.location);
  };
  if (std::ranges::none_of(profile.code.stacks, is_reached_by_jump)) return;
  restack(profile, [&](StackId parent, const StackNode& node) {
    if (is_reached_by_jump({parent, node.location})) parent = profile.code.stacks[parent].parent;
    return profile.code.stacks.add({parent, node.location});
  });
}

std::string root_name(const ThreadAspect::Identity& identity, const ThreadAspect& aspect,
                      const std::string& arguments) {
  std::vector<std::string> words{aspect.kind};
  if (!identity.name.empty()) words.push_back(identity.name);
  if (identity.id != 0) words.push_back(std::to_string(identity.id));
  if (!identity.is_known()) words.emplace_back("unknown");
  return "[" + join(words, " ") + (arguments.empty() ? "" : ": " + arguments) + "]";
}

LocationId add_group_location(Profile& profile, ModuleId module, const std::string& name) {
  const FunctionId function = profile.functions.add(
      {.name = name, .linkage_name = "", .module = module, .entry = {}, .pseudo = PseudoFrame::group});
  profile.code.locations.add(
      {profile.code.symbols.add({module, {}, {}, name, false, PseudoFrame::group}), {}});
  return profile.symbolized.add({{profile.frames.add({.function = function, .instruction = {}})}});
}

// For each location, the first one that has the same functions.
Table<LocationId, LocationId> first_with_same_functions(const Profile& profile) {
  std::map<std::vector<FunctionId>, LocationId> first_locations;
  Table<LocationId, LocationId> kinds;
  for (const LocationId id : profile.symbolized.ids()) {
    std::vector<FunctionId> functions;
    for (const FrameId frame : profile.frames_at(id)) functions.push_back(profile.frames[frame].function);
    kinds.add(first_locations.try_emplace(std::move(functions), id).first->second);
  }
  return kinds;
}

}  // namespace

void join_parts(Profile& profile) {
  join_jumps_within_functions(profile);
  if (std::ranges::none_of(profile.symbolized, &SymbolizedLocation::in_part)) return;
  remove_self_calls(profile, [](const SymbolizedLocation* caller, const SymbolizedLocation& callee) {
    return callee.in_part && (caller == nullptr || !caller->in_part || caller->frames.size() > 1);
  });
}

void join_self_calls(Profile& profile) {
  for (SymbolizedLocation& location : profile.symbolized) {
    Frames& frames = location.frames;
    const auto is_same = [&](FrameId a, FrameId b) {
      return profile.frames[a].function == profile.frames[b].function;
    };
    frames.erase(std::unique(frames.begin(), frames.end(), is_same), frames.end());
  }
  remove_self_calls(profile, [](const SymbolizedLocation*, const SymbolizedLocation&) { return true; });
}

void collapse_recursion(Profile& profile) {
  constexpr size_t longest_cycle = 32;
  join_self_calls(profile);
  const Table<LocationId, LocationId> kinds = first_with_same_functions(profile);
  Table<StackId, StackNode>& stacks = profile.code.stacks;
  // Whether the stack ends in the same `count` locations as the one that is `count` + 1 levels above it.
  const auto end_alike = [&](StackId inner, StackId outer, size_t count) {
    for (; count > 0; --count, inner = stacks[inner].parent, outer = stacks[outer].parent) {
      if (outer == no_id<StackId> || kinds[stacks[inner].location] != kinds[stacks[outer].location]) {
        return false;
      }
    }
    return true;
  };
  restack(profile, [&](StackId parent, const StackNode& node) {
    StackId earlier = parent;
    for (size_t between = 0; between < longest_cycle && earlier != no_id<StackId>; ++between) {
      const StackNode above = stacks[earlier];
      if (kinds[above.location] == kinds[node.location] && end_alike(parent, above.parent, between)) {
        return stacks.add({above.parent, node.location});
      }
      earlier = above.parent;
    }
    return stacks.add({parent, node.location});
  });
}

void join_by_function(Profile& profile) {
  const Table<LocationId, LocationId> kinds = first_with_same_functions(profile);
  StackInterner stacks(profile.code.stacks);
  restack(profile,
          [&](StackId parent, const StackNode& node) { return stacks.push(parent, kinds[node.location]); });
}

void invert(Profile& profile) {
  for (SymbolizedLocation& location : profile.symbolized) std::ranges::reverse(location.frames);
  const Table<StackId, StackNode> old = std::exchange(profile.code.stacks, {});
  StackInterner stacks(profile.code.stacks);
  Table<StackId, StackId> inverses(old.size(), no_id<StackId>);
  for (Row& row : profile.rows) {
    StackId& inverse = inverses[row.stack];
    if (inverse == no_id<StackId>) {
      for (StackId id = row.stack; id != no_id<StackId>; id = old[id].parent) {
        inverse = stacks.push(inverse, old[id].location);
      }
      check_limit(profile.code.stacks.size(), most_frames, "frames");
    }
    row.stack = inverse;
  }
}

void flatten(Profile& profile) {
  for (SymbolizedLocation& location : profile.symbolized) location.frames = {location.frames.front()};
  Table<LocationId, StackId> stacks(profile.code.locations.size(), no_id<StackId>);
  restack(profile, [&](StackId, const StackNode& node) {
    StackId& stack = stacks[node.location];
    return stack != no_id<StackId> ? stack : stack = profile.code.stacks.add({no_id<StackId>, node.location});
  });
}

void group_by_file(Profile& profile) {
  const Table<FunctionId, Function> old = std::exchange(profile.functions, {});
  FlatMap<std::string, FunctionId> groups;
  for (Frame& frame : profile.frames) {
    const Function& function = old[frame.function];
    const SourceFileId file = frame.file != no_id<SourceFileId> ? frame.file : function.file;
    const std::string_view object = base_name(profile.code.modules[function.module].path);
    const bool has_file = file != no_id<SourceFileId>;
    const PseudoFrame pseudo = has_file                               ? PseudoFrame::none
                               : function.pseudo == PseudoFrame::none ? PseudoFrame::unknown
                                                                      : function.pseudo;
    const std::string name = has_file                               ? profile.source_files[file].path
                             : !object.empty()                      ? in_brackets(object)
                             : function.pseudo != PseudoFrame::none ? function.name
                                                                    : std::string(name_of(pseudo));
    frame.function = find_or_make(groups, name, [&] {
      return profile.functions.add({.name = name,
                                    .linkage_name = "",
                                    .module = function.module,
                                    .file = file,
                                    .entry = {},
                                    .pseudo = pseudo});
    });
  }
}

void split_by(Profile& profile, const ThreadAspect& aspect) {
  if (!profile.rows.empty()) aspect.require(profile, "--by ");
  const ModuleId module = profile.code.modules.add({.kind = ModuleKind::pseudo});
  const Table<StackId, StackNode> old = std::exchange(profile.code.stacks, {});
  const Table<ProcessId, std::string> arguments =
      aspect.level == ThreadAspect::Level::process ? distinguishing_arguments(profile.processes)
                                                   : Table<ProcessId, std::string>(profile.processes.size());
  FlatMap<std::string, StackId> roots_by_name;
  FlatMap<ThreadId, StackId> roots;
  FlatMap<std::pair<StackId, StackId>, StackId> copies;  // by root and old stack
  std::vector<StackId> uncopied;
  for (Row& sample : profile.rows) {
    const StackId root = find_or_make(roots, sample.thread, [&] {
      const Thread& thread = profile.threads[sample.thread];
      const std::string name = root_name(aspect.of(profile, thread), aspect, arguments[thread.process]);
      return find_or_make(roots_by_name, name, [&] {
        return profile.code.stacks.add({no_id<StackId>, add_group_location(profile, module, name)});
      });
    });
    StackId copy = root;
    for (StackId stack = sample.stack; stack != no_id<StackId> && copy == root; stack = old[stack].parent) {
      const auto found = copies.find({root, stack});
      if (found != copies.end()) {
        copy = found->second;
      } else {
        uncopied.push_back(stack);
      }
    }
    for (; !uncopied.empty(); uncopied.pop_back()) {
      copy = copies[{root, uncopied.back()}] = profile.code.stacks.add({copy, old[uncopied.back()].location});
    }
    check_limit(profile.code.stacks.size(), most_frames, "frames");
    sample.stack = copy;
  }
}

}  // namespace profgrind
