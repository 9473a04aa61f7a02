#include "pgconvert/stages.h"

#include <fmt/core.h>

#include <deque>
#include <future>
#include <thread>

#include "base/error.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include "formats/read_profile.h"
#include "model/recording_limits.h"
#include "pgconvert/symbolize/demangle.h"
#include "pgconvert/transform/build_matching.h"
#include "pgconvert/transform/comparison.h"
#include "pgconvert/transform/merger.h"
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
  Profile profile = read_profile(path, console, {search.code_finder(), options.selection.time});
  const std::string prefix =
      options.inputs.size() + options.bases.size() > 1 ? name_of_input(path) + ": " : "";
  if (profile.rows.empty() && !options.selection.time)
    console.warn(prefix + explain_empty(profile.info, profile.stats, profile.threads.size()));
  for (const std::string& loss : describe_losses(profile.info, profile.stats))
    console.note(prefix + "while recording, " + loss);
  try {
    if (const std::optional<std::string> reason = select_samples(profile, options.selection)) {
      console.warn(prefix + *reason);
    }
  } catch (const Error& error) {
    throw Error("{}: {}", name_of_input(path), error.what());
  }
  return profile;
}

Merger::Keeps what_to_keep(const ConvertOptions& options) {
  if (!options.split && !options.format->needs.threads) return Merger::Keeps::stacks;
  return options.bases.empty() ? Merger::Keeps::threads : Merger::Keeps::thread_names;
}

std::string title_of(const std::vector<std::string>& paths) {
  return name_of_input(paths.front()) +
         (paths.size() > 1 ? fmt::format(" and {} more", paths.size() - 1) : "");
}

Background describe(const Profile& profile, const ConvertOptions& options) {
  Background background;
  const bool has_command = !profile.info.command.empty();
  background.title =
      has_command && !profile.is_sum ? shell_words(profile.info.command) : title_of(options.inputs);
  background.selection = options.typed_selection;
  if (!background.selection.empty()) background.title += " (" + background.selection + ")";
  if (!options.bases.empty()) {
    background.base_title = title_of(options.bases);
  } else if (std::ranges::any_of(profile.rows, &Row::is_base)) {
    background.base_title = "its base";
  }
  background.counts.add(profile);
  background.filters = options.typed_filters;
  return background;
}

// False if the value that is shown is left out of the comparison.
bool compare(Profile& profile, const ConvertOptions& options) {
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
    Merger merger(sum, what_to_keep(options), options.value);
    // A few files are read ahead, so memory does not grow with their number.
    const size_t most_ahead = std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
    std::deque<std::future<Profile>> ahead;
    for (size_t i = 0; i < paths.size(); ++i, ahead.pop_front()) {
      while (ahead.size() < most_ahead && i + ahead.size() < paths.size()) {
        ahead.push_back(std::async(std::launch::async | std::launch::deferred, load_one,
                                   paths[i + ahead.size()], std::cref(options), std::ref(search),
                                   std::cref(console)));
      }
      merger.add(ahead.front().get(), name_of_input(paths[i]), i >= options.inputs.size());
    }
    sum.check_sums();
  }
  sum.default_value = index_of_value(sum, options.value, options);
  return sum;
}

Background transform(Profile& profile, const ConvertOptions& options, const Console& console) {
  console.progress().begin("comparing and filtering");
  Background background = describe(profile, options);
  join_parts(profile);
  if (profile.is_sum) match_builds(profile, console);
  // pprof's readers do it themselves, provided that the stacks are still as they were.
  const bool keeps_stacks =
      options.typed_filters.empty() && !options.report.is_flat && !options.report.by_file && !options.split;
  if (!options.format->needs.drop_frames_left || !keeps_stacks) apply_drop_frames(profile, console);
  if (!compare(profile, options)) background.base_title.reset();
  background.base_total = total_of_base(profile, profile.default_value);
  background.reference = reference_totals(profile);

  filter_by_name(profile, options.filters, console);
  if (options.report.by_file) group_by_file(profile);
  if (options.report.is_flat) {
    flatten(profile);
  } else if (options.report.by_file || options.symbolize.detail == Detail::object) {
    join_self_calls(profile);
  }
  if (options.split) split_by(profile, *options.split);
  if (options.drops_negative && !profile.rows.empty()) {
    drop_negative(profile, profile.default_value);
    if (profile.rows.empty()) console.warn("--drop-negative leaves no samples: nothing has grown");
  }
  if (options.format->needs.unsigned_values) split_by_sign(profile);
  return background;
}

void write_report(Profile& profile, Background background, const ConvertOptions& options, FileSearch& search,
                  const Console& console) {
  ReportSettings settings = options.report;
  settings.is_flat &= !options.split;
  settings.value = profile.default_value;
  settings.open_binary = search.code_finder();
  settings.demangle = [](std::string_view name) { return demangle(name, NameStyle::short_form); };
  console.progress().begin("writing the report");
  const Report report(profile, std::move(settings), std::move(background), console);
  const std::string bytes = options.format->write(report);
  console.progress().finish();
  write_file(options.output, bytes);
}

}  // namespace profgrind
