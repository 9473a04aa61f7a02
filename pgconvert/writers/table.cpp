// Writes the costliest functions as a table, for a terminal.
#include <fmt/core.h>

#include "base/pattern.h"
#include "base/text.h"
#include "base/utf8.h"
#include "pgconvert/analysis/ranking.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/table_layout.h"

namespace profgrind {
namespace {

bool has_ranked_cost(const Report& report, FunctionId id) {
  if (report.header.base_title) {
    return ranked_change(report, id).before != 0 || ranked_change(report, id).after != 0;
  }
  return report.settings.sorts_by_inclusive || is_group(report, id) ||
         report.tree().cost_of(id, report.settings.value).self != 0;
}

void add_section(const Report& report, std::vector<FunctionId> functions, std::vector<TextLine>& lines) {
  const ReportSettings& settings = report.settings;
  if (functions.empty()) return;
  const size_t all_count = functions.size();
  if (settings.top != 0) {
    std::erase_if(functions, [&](FunctionId id) { return !has_ranked_cost(report, id); });
    functions.resize(std::min(settings.top, functions.size()));
  }
  const TableLayout layout(report, functions);
  lines.insert(lines.end(), {{}, layout.heading()});
  const size_t room = room_for_name(settings, layout.indent());
  std::vector<std::string> names = display_names(report, functions, room);
  // The numbers that tell equal abbreviations apart need room too.
  if (settings.terminal_width != 0 &&
      std::ranges::any_of(names, [&](const std::string& name) { return name.size() > room; })) {
    names = display_names(report, functions, room - fmt::format(" [#{}]", functions.size()).size());
  }
  for (size_t i = 0; i < functions.size(); ++i) lines.push_back(layout.row(functions[i], names[i]));
  if (functions.size() != all_count) {
    lines.push_back({"",
                     fmt::format("({} more; --top 0 shows all)", format_count(all_count - functions.size())),
                     Emphasis::faint});
  }
}

}  // namespace

std::string write_table(const Report& report) {
  if (const std::optional<std::string> reason = explain_no_rows(report)) {
    return print_report(report, std::vector<TextLine>{{}, {.label = *reason}});
  }
  std::vector<TextLine> lines;
  if (report.header.base_title) {
    for (const std::string& note : describe_noise(report)) {
      lines.push_back({.label = wrap_for_terminal(note, report.settings)});
    }
  }
  const bool has_groups =
      std::ranges::count(report.profile.functions, PseudoFrame::group, &Function::pseudo) != 0;
  const bool ranks_all = report.settings.top == 0 || report.header.base_title || has_groups;
  std::vector<FunctionId> groups;
  std::vector<FunctionId> functions;
  for (const FunctionId id : table_functions(report, ranks_all ? SIZE_MAX : report.settings.top)) {
    (is_group(report, id) ? groups : functions).push_back(id);
  }
  add_section(report, std::move(groups), lines);
  add_section(report, std::move(functions), lines);
  return print_report(report, lines);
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
