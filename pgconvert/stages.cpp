#include "pgconvert/stages.h"

#include <fmt/core.h>

#include <deque>
#include <future>
#include <thread>

#include "base/error.h"
#include "base/file.h"
#include "base/heap.h"
#include "base/output.h"
#include "base/text.h"
#include "formats/read_profile.h"
#include "model/limits.h"
#include "model/recording_limits.h"
#include "model/sample_counts.h"
#include "pgconvert/analysis/regressions.h"
#include "pgconvert/symbolize/demangle.h"
#include "pgconvert/terminal/browser.h"
#include "pgconvert/transform/build_matching.h"
#include "pgconvert/transform/comparison.h"
#include "pgconvert/transform/kernel_time.h"
#include "pgconvert/transform/merger.h"
#include "pgconvert/transform/redaction.h"
#include "pgconvert/transform/shape.h"
#include "pgconvert/transform/sign_split.h"
#include "pgconvert/transform/values.h"

namespace profgrind {
namespace {

size_t index_of_value(const Profile& profile, const std::optional<std::string>& name,
                      const ConvertOptions& options) {
  const std::optional<size_t> index = name ? look_up_value(profile, *name) : profile.default_value;
  if (index) return *index;
  throw UsageError("{} has the value{} {}, not '{}'", name_of_input(options.inputs.front()),
                   profile.value_types.size() == 1 ? "" : "s", list_values(profile, false),
                   name.value_or(""));
}

Profile load_one(const std::string& path, const ConvertOptions& options, FileSearch& search,
                 const Console& console) {
  const bool is_alone = options.inputs.size() + options.bases.size() == 1;
  Profile profile = read_profile(path, console,
                                 {.open_binary = search.code_finder(),
                                  .time = options.selection.time,
                                  .keeps_timeline = is_alone && options.format->needs.timeline});
  const std::string prefix = is_alone ? "" : name_of_input(path) + ": ";
  // With --fail-above, an empty profile is an error, since the check would otherwise pass without measuring
  // anything.
  const auto complain = [&](const std::string& problem) {
    if (options.growth_limit) throw Error("{}{}", prefix, problem);
    console.warn(prefix + problem);
  };
  if (!has_samples(profile) && !options.selection.time) {
    complain(explain_empty(profile.info, profile.stats, profile.threads.size()));
  }
  for (const std::string& loss : describe_losses(profile.info, profile.stats)) {
    console.note(prefix + "while recording, " + loss);
  }
  std::optional<std::string> why_empty;
  try {
    why_empty = select_samples(profile, options.selection);
  } catch (const Error& error) {
    throw Error("{}: {}", name_of_input(path), error.what());
  }
  if (why_empty) complain(*why_empty);
  if (!options.selection.processes.empty() || !options.selection.threads.empty()) {
    drop_other_commands(profile);
  }
  if (!options.shows_arguments) drop_arguments(profile);
  return profile;
}

Merger::RowKey row_key_for(const ConvertOptions& options) {
  if (!options.view.split && !options.format->needs.threads) return Merger::RowKey::stacks;
  if (options.bases.empty()) return Merger::RowKey::threads;
  const bool by_program = options.view.split && options.view.split->level == ThreadAspect::Level::program;
  return by_program ? Merger::RowKey::program_names : Merger::RowKey::thread_names;
}

std::string title_of(const std::vector<std::string>& paths, bool is_comparison) {
  if (paths.size() == 1) return name_of_input(paths.front());
  return fmt::format("{}{} and {} more", is_comparison ? "the mean of " : "", name_of_input(paths.front()),
                     paths.size() - 1);
}

ReportHeader describe(const Profile& profile, const ConvertOptions& options) {
  ReportHeader header;
  const bool has_command = !profile.info.command.empty() && !profile.is_sum;
  header.title =
      has_command ? shell_words(profile.info.command) : title_of(options.inputs, !options.bases.empty());
  header.is_selection = !options.selection.is_everything();
  if (header.is_selection) header.title += " (" + options.selection_text + ")";
  if (!options.bases.empty()) {
    header.base_title = title_of(options.bases, true);
  } else if (std::ranges::any_of(profile.rows, &Row::is_base)) {
    header.base_title = "its base";
  }
  header.counts.add(profile);
  header.notes = describe_limits(profile.info, profile.stats);
  header.notes.insert(header.notes.end(), profile.remarks.begin(), profile.remarks.end());
  if (options.view.is_filtered()) header.filters = options.filters_text;
  return header;
}

std::shared_ptr<const Profile> copy_without_code(const Profile& profile) {
  auto copy = std::make_shared<Profile>();
  copy->info = profile.info;
  copy->processes = profile.processes;
  copy->threads = profile.threads;
  copy->value_types = profile.value_types;
  copy->rows = profile.rows;
  copy->values = profile.values;
  copy->timeline = profile.timeline;
  return copy;
}

Runs describe_runs(const Profile& profile, const ConvertOptions& options) {
  Runs runs{.is_normalized = options.normalizes, .keeps_only_growth = options.view.drops_negative};
  if (!options.bases.empty()) {
    runs.input_count = options.inputs.size();
    runs.base_count = options.bases.size();
  }
  runs.add_up(profile);
  return runs;
}

// Returns false if the value that is shown is left out of the comparison.
bool compare(Profile& profile, const ConvertOptions& options) {
  if (!options.bases.empty()) {
    profile.measured_values = profile.values;
    average_runs(profile, options.inputs.size(), options.bases.size());
  }
  std::vector<size_t> compared;
  compared.reserve(options.compared_values.size());
  for (const std::string& name : options.compared_values) {
    compared.push_back(index_of_value(profile, name, options));
  }
  if (!compared.empty()) compare_only(profile, compared);
  if (options.normalizes) normalize(profile);
  return compared.empty() || std::ranges::count(compared, profile.default_value) != 0;
}

}  // namespace

Profile load(const ConvertOptions& options, FileSearch& search, const Console& console) {
  Profile sum;
  if (options.inputs.size() + options.bases.size() == 1) {
    sum = load_one(options.inputs.front(), options, search, console);
  } else {
    std::vector<std::string> paths = options.inputs;
    paths.insert(paths.end(), options.bases.begin(), options.bases.end());
    Merger merger(sum, row_key_for(options), options.value);
    KernelTimeMatcher kernel_time;
    // Only a few files are read ahead, so memory does not grow with their number.
    const size_t most_ahead = std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
    if (paths.size() > 2 * most_ahead) use_heap_per_thread();
    std::deque<std::future<Profile>> ahead;
    for (size_t i = 0; i < paths.size(); ++i, ahead.pop_front()) {
      while (ahead.size() < most_ahead && i + ahead.size() < paths.size()) {
        ahead.push_back(std::async(std::launch::async | std::launch::deferred, load_one,
                                   paths[i + ahead.size()], std::cref(options), std::ref(search),
                                   std::cref(console)));
      }
      Profile profile = ahead.front().get();
      if (!options.bases.empty()) kernel_time.inspect(profile);
      const bool is_base = i >= options.inputs.size();
      const size_t run = is_base ? i - options.inputs.size() : options.bases.empty() ? 0 : i;
      check_limit(run + 1, UINT16_MAX, "profiles on one side of a comparison");
      merger.add(std::move(profile), name_of_input(paths[i]), is_base, static_cast<uint16_t>(run));
    }
    merger.finish();
    kernel_time.match(sum);
  }
  // The remarks are not printed for a text report on a terminal, which starts with them anyway.
  if (options.report.terminal_width == 0 || options.format->name != "text") {
    for (const std::string& remark : sum.remarks) console.note(remark);
  }
  sum.default_value = index_of_value(sum, options.value, options);
  return sum;
}

ReportHeader prepare(Profile& profile, const ConvertOptions& options, const Console& console) {
  console.progress().begin("comparing and filtering");
  ReportHeader header = describe(profile, options);
  if (header.is_selection) drop_unreferenced(profile);
  join_parts(profile);
  header.has_matched_builds = profile.is_sum && match_builds(profile, console);
  // drop_frames is left to the format's readers only if the view does not change the stacks.
  if (!options.format->needs.drop_frames_left || !options.view.keeps_stacks()) {
    apply_drop_frames(profile, console);
  }
  if (header.base_title) header.runs = describe_runs(profile, options);
  if (!compare(profile, options)) header.base_title.reset();
  if (options.growth_limit && !header.base_title) {
    throw UsageError("--fail-above needs a comparison of the value that is shown; give --base");
  }
  header.base_total = total_of_base(profile, profile.default_value);
  header.reference = reference_totals(profile);
  if (header.filters && options.format->needs.unfiltered_rows) header.unfiltered = copy_without_code(profile);
  return header;
}

ConversionResult write_report(Profile profile, ReportHeader header, const ConvertOptions& options,
                              FileSearch& search, const Console& console) {
  View view = options.view;
  // Working out the names with their suffixes takes time, so it is done only if a pattern has a suffix.
  const auto has_suffix = [](const NameQuery* query) {
    return query->text().find(" [") != std::string::npos;
  };
  if (std::ranges::any_of(view.filters.all(), has_suffix)) {
    view.filters.unique_names = Report(profile, {}, {}, console).names;
  }
  profile = apply_view(std::move(profile), view, console);
  ReportSettings settings = options.report;
  settings.value = profile.default_value;
  settings.keeps_imported_lines &= !header.has_matched_builds;
  settings.open_binary = search.code_finder();
  settings.demangle = [](std::string_view name) { return demangle(name, NameStyle::short_form); };
  if (options.format->needs.terminal) {
    console.progress().finish();
    browse(profile, settings, header);
    return {std::move(profile)};
  }
  console.progress().begin("writing the report");
  std::optional<Verdict> verdict;
  if (options.growth_limit) {
    verdict = judge_growth(Report(profile, settings, header, console), *options.growth_limit);
  }
  if (options.format->needs.unsigned_values) split_by_sign(profile);
  settings.value = profile.default_value;
  const Report report(profile, std::move(settings), std::move(header), console);
  const std::string bytes = options.format->write(report);
  console.progress().finish();
  write_file(options.output, bytes);
  if (verdict) verdict->print(console);
  return {std::move(profile), verdict && !verdict->regressions.empty()};
}

}  // namespace profgrind
