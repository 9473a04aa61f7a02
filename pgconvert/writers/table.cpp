// Writes the costliest functions as a table, for a terminal.
#include <fmt/core.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/recording_limits.h"
#include "pgconvert/analysis/ranking.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {
namespace {

constexpr size_t longest_name = 100;

}  // namespace

std::string write_table(const Report& report) {
  const Profile& profile = report.profile;
  const ReportSettings& settings = report.settings;
  std::string out = join(describe_profile(report), "\n") + "\n\n";
  std::vector<FunctionId> functions = functions_by_cost(report, settings.top == 0 ? SIZE_MAX : settings.top);
  const bool is_untouched = !report.header.filters && !report.header.is_selection;
  if (profile.rows.empty()) {
    return out +
           (is_untouched ? explain_empty(profile.info, profile.stats, profile.threads.size())
                         : "no samples are left") +
           "\n";
  }
  if (functions.empty()) {
    return out + (report.header.base_title ? "no differences\n" : "all costs are 0\n");
  }

  const size_t hidden = settings.top == 0 ? 0 : functions.size() - std::min(settings.top, functions.size());
  functions.resize(functions.size() - hidden);
  const auto object_of = [&](FunctionId id) {
    const std::string& path = profile.code.modules[profile.functions[id].module].path;
    return path.empty() ? "-" : printable(base_name(path));
  };
  size_t object_width = std::string_view("object").size();
  for (const FunctionId id : functions) object_width = std::max(object_width, object_of(id).size());
  const auto object_cell = [&](std::string_view text) {
    return settings.by_file ? "" : fmt::format("{:<{}}  ", text, object_width);
  };

  const ValueText text(report);
  const std::vector<std::string> names =
      display_names(report, functions, settings.by_file ? SIZE_MAX : longest_name);
  out += text.headings() + object_cell("object") + (settings.by_file ? "file\n" : "function\n");
  for (size_t i = 0; i < functions.size(); ++i) {
    const Cost cost = report.tree().cost_of(functions[i], settings.value);
    out += text.cell(cost.self) + (settings.is_flat ? "" : text.cell(cost.inclusive)) +
           object_cell(object_of(functions[i])) + names[i] + "\n";
  }
  if (hidden != 0) out += fmt::format("({} more; --top 0 shows all)\n", format_count(hidden));
  return out;
}

// Tables and listings start with a title and then a total.
bool is_text_output(const ExistingFile& file) {
  std::string_view rest = file.head;
  take_until(rest, '\n');
  return Pattern(
             R"(([\d,]+ samples?( of .+)?; )?total .*: -?\d[\d,.]*( \w+)?|compared with .+, where .* was \d.*)")
      .matches_whole(valid_utf8(take_until(rest, '\n')));
}

}  // namespace profgrind
