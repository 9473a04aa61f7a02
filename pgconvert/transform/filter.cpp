#include "pgconvert/transform/filter.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/pattern.h"
#include "model/short_name.h"
#include "pgconvert/transform/restack.h"

namespace profgrind {
namespace {

using FrameFlags = Table<FrameId, uint8_t>;

void complain(const std::string& problem, const NameFilters& filters, const Console& console) {
  if (filters.must_match) throw Error("{}", problem);
  console.warn(problem);
}

FrameFlags match_frames(const Profile& profile, const NameQuery& query, const NameFilters& filters,
                        const Console& console) {
  const auto [functions, files, modules, notes] =
      match_names(profile, query, MatchScope::functions_files_and_objects, filters.unique_names);
  for (const std::string& note : notes) console.note(note);
  FrameFlags flags;
  const std::string* path = nullptr;
  for (const Frame& frame : profile.frames) {
    const ModuleId module = profile.functions[frame.function].module;
    const bool is_in_file = frame.file != no_id<SourceFileId> && files[frame.file] != 0;
    flags.add(functions[frame.function] != 0 || is_in_file || modules[module] != 0);
    if (functions[frame.function] == 0 && is_in_file) path = &profile.source_files[frame.file].path;
    if (functions[frame.function] == 0 && modules[module] != 0) path = &profile.code.modules[module].path;
  }
  if (std::ranges::count(flags, 1) == 0) {
    complain(query.text() + " matches no function, source file or object", filters, console);
  } else if (path != nullptr && std::ranges::count(functions, 1) != 0) {
    console.note(fmt::format("{} also matches all code in {}; start it with ^ to mean only functions",
                             query.text(), *path));
  }
  return flags;
}

FrameFlags frames_of(const Profile& profile, FunctionId function) {
  FrameFlags flags;
  for (const Frame& frame : profile.frames) flags.add(frame.function == function);
  return flags;
}

void keep_stacks(Profile& profile, const FrameFlags& flags, bool with_flag) {
  Table<StackId, uint8_t> has_flag;
  for (const StackNode& node : profile.code.stacks) {
    has_flag.add((node.parent != no_id<StackId> && has_flag[node.parent] != 0) ||
                 std::ranges::any_of(profile.frames_at(node.location),
                                     [&](FrameId frame) { return flags[frame] != 0; }));
  }
  profile.keep_rows(
      [&](const Row& sample, std::span<int64_t>) { return (has_flag[sample.stack] != 0) == with_flag; });
}

void hide_frames(Profile& profile, const FrameFlags& flags) {
  Table<LocationId, uint8_t> is_hidden;
  for (SymbolizedLocation& location : profile.symbolized) {
    Frames shown;
    std::ranges::copy_if(location.frames, std::back_inserter(shown),
                         [&](FrameId frame) { return flags[frame] == 0; });
    is_hidden.add(shown.empty());
    if (!shown.empty()) location.frames = std::move(shown);
  }
  restack(profile, [&](StackId parent, const StackNode& node) {
    return is_hidden[node.location] != 0 ? parent : profile.code.stacks.add({parent, node.location});
  });
}

Table<FunctionId, uint8_t> dropped_functions(const Profile& profile) {
  const Pattern drop(profile.imported.header.drop_frames);
  const Pattern keep(profile.imported.header.keep_frames);
  Table<FunctionId, uint8_t> flags;
  for (const Function& function : profile.functions) {
    const std::string name = shorten(function.name);
    flags.add(drop.matches_whole(name) && !keep.matches_whole(name));
  }
  return flags;
}

}  // namespace

void filter_by_name(Profile& profile, const NameFilters& filters, const Console& console) {
  const auto apply = [&](const NameQuery& query, auto change) {
    if (query.patterns.empty() || profile.rows.empty()) return;
    if (filters.must_match && query.patterns.size() > 1) {
      for (const std::string& pattern : query.patterns) {
        match_frames(profile, {query.option, {pattern}}, filters, console);
      }
    }
    change(match_frames(profile, query, filters, console));
    if (profile.rows.empty()) complain(query.text() + " leaves no samples", filters, console);
  };
  apply(filters.focus, [&](const FrameFlags& flags) { keep_stacks(profile, flags, true); });
  apply(filters.ignore, [&](const FrameFlags& flags) { keep_stacks(profile, flags, false); });
  apply(filters.hide, [&](const FrameFlags& flags) { hide_frames(profile, flags); });
  apply(filters.show, [&](FrameFlags flags) {
    for (uint8_t& flag : flags) flag ^= 1;
    hide_frames(profile, flags);
  });
}

void focus_on_function(Profile& profile, FunctionId function) {
  keep_stacks(profile, frames_of(profile, function), true);
}

void hide_function(Profile& profile, FunctionId function) {
  hide_frames(profile, frames_of(profile, function));
}

void apply_drop_frames(Profile& profile, const Console& console) {
  if (profile.imported.header.drop_frames.empty()) return;
  Table<FunctionId, uint8_t> is_dropped;
  try {
    is_dropped = dropped_functions(profile);
  } catch (const Error& error) {
    return console.warn(fmt::format("the profile's drop_frames is not applied: {}", error.what()));
  }
  // For each location, the frames outside its outermost dropped one.
  Table<LocationId, LocationId> outer_parts;
  for (const LocationId id : profile.code.locations.ids()) {
    const Frames& frames = profile.frames_at(id);
    size_t count = frames.size();
    while (count > 0 && is_dropped[profile.frames[frames[count - 1]].function] == 0) --count;
    outer_parts.add(count == 0 ? id : add_outer_part(profile, id, count));
  }
  // Frames are dropped only after the first frame that is kept, since otherwise a whole stack could vanish.
  enum class State : uint8_t { only_dropped, keeping, dropping };
  Table<StackId, State> states;
  restack(profile, [&](StackId parent, const StackNode& node) {
    const State above = node.parent == no_id<StackId> ? State::only_dropped : states[node.parent];
    const LocationId rest = above == State::only_dropped ? node.location : outer_parts[node.location];
    const bool is_whole = outer_parts[node.location] == node.location;
    states.add(above == State::dropping || (above == State::keeping && !is_whole) ? State::dropping
               : is_whole                                                         ? State::keeping
                                                                                  : above);
    return above == State::dropping || rest == no_id<LocationId> ? parent
                                                                 : profile.code.stacks.add({parent, rest});
  });
}

}  // namespace profgrind
