// What a writer is given: the profile, the settings, and the analysis that all formats share.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cli/console.h"
#include "model/name_match.h"
#include "model/sample_counts.h"
#include "pgconvert/analysis/changes.h"
#include "pgconvert/analysis/frame_tree.h"
#include "pgconvert/analysis/function_names.h"

namespace profgrind {

class ElfFile;

struct ReportSettings {
  bool is_flat = false;
  size_t value = 0;  // index of the value type that is shown, or shown first
  bool all_values = false;
  bool instructions = false;
  size_t top = 0;  // rows of the table or nodes of the graph; 0 for all
  bool sorts_by_inclusive = false;
  bool by_file = false;
  bool is_inverted = false;   // the stacks start at their leaves
  size_t terminal_width = 0;  // 0 if the output is not a terminal
  bool uses_color = false;
  bool shortens_names = true;
  NameQuery listed;  // the functions whose source, instructions or callers are shown
  double least_node_share = 0;
  double least_edge_share = 0;
  bool embeds_source = true;
  bool keeps_imported_lines = true;  // no function of an imported profile has been renamed or replaced
  std::vector<std::string> source_directories;  // where the files that an imported profile names may be read
  std::function<std::shared_ptr<const ElfFile>(const Module&)> open_binary;
  std::function<std::string(std::string_view)> demangle;
};

// What reports say about the profile as a whole. It is worked out before the filters change the profile.
struct ReportHeader {
  std::string title;
  std::optional<std::string> base_title;  // if it is a comparison
  int64_t base_total = 0;                 // the base's total of the value that is shown
  std::vector<int64_t> reference;         // for each value, the total that shares are relative to
  Runs runs;                              // set only for a comparison
  SampleCounts counts;
  std::vector<std::string> notes;      // the limitations of the recording or the comparison
  bool has_matched_builds = false;     // functions of different builds were merged
  bool is_selection = false;           // only some processes, threads or times; shares are relative to those
  std::optional<std::string> filters;  // as typed; shares are relative to the unfiltered total
  // The profile before filtering, without any stacks or code. Set only if there are filters and the format
  // needs it.
  std::shared_ptr<const Profile> unfiltered;
};

struct Report {
  Report(const Profile& symbolized, ReportSettings chosen, ReportHeader known, const Console& messages)
      : profile(symbolized),
        settings(std::move(chosen)),
        header(std::move(known)),
        console(messages),
        names(name_functions(profile, [&]() -> const FrameTree& { return tree(); })) {}

  // The tree is built on first use.
  const FrameTree& tree() const { return built_tree ? *built_tree : built_tree.emplace(profile); }
  // Only for a comparison. They are worked out on first use, for the value that is shown.
  const Changes& changes() const {
    return built_changes ? *built_changes
                         : built_changes.emplace(profile, tree(), header.runs, settings.value);
  }

  const Profile& profile;
  ReportSettings settings;
  ReportHeader header;
  Console console;
  mutable std::optional<FrameTree> built_tree;
  mutable std::optional<Changes> built_changes;
  FunctionNames names;
};

}  // namespace profgrind
