#include "pgconvert/writers/table_layout.h"

#include <fmt/core.h>

#include <cmath>

#include "base/file.h"
#include "base/text.h"
#include "model/recording_limits.h"
#include "pgconvert/analysis/ranking.h"
#include "pgconvert/analysis/significance.h"

namespace profgrind {
namespace {

// On narrower terminals, a comparison leaves out the difference column.
constexpr size_t wide_terminal = 100;
// The object column is left out if it would leave fewer than this many characters for long names.
constexpr size_t comfortable_name = 40;

std::string percent(double share, bool with_sign) {
  const std::string_view sign = with_sign && share > 0 ? "+" : "";
  if (std::abs(share) >= 100) return fmt::format("{}{:.3g}x", sign, share);
  return fmt::format("{}{:.1f}%", sign, 100 * share);
}

std::string growth_text(const Change& change) {
  return change.before == 0 && change.after != 0 ? "new" : percent(change.growth(), true);
}

// A new function had no cost before, so its margin is shown as an amount and not as a percentage.
std::string margin_text(const Change& change, const ValueText& text) {
  if (!change.margin) return "unknown";
  if (change.before != 0) return percent(change.relative(*change.margin), false);
  return text.unsigned_amount(std::llround(std::min(*change.margin, 9e18)));
}

}  // namespace

std::string object_name(const Profile& profile, FunctionId function) {
  return printable(base_name(profile.code.modules[profile.functions[function].module].path));
}

TableLayout::TableLayout(const Report& report, std::span<const FunctionId> functions)
    : report_(report),
      text_(report),
      shows_difference_(report.settings.terminal_width == 0 ||
                        report.settings.terminal_width >= wide_terminal) {
  has_only_groups_ = !functions.empty() &&
                     std::ranges::all_of(functions, [&](FunctionId id) { return is_group(report, id); });
  figures_width_ = heading_figures().size();
  if (report.settings.by_file || has_only_groups_) return;
  object_width_ = std::string_view("object").size();
  size_t widest_name = 0;
  Table<ModuleId, uint8_t> is_seen(report.profile.code.modules.size());
  for (const FunctionId id : functions) {
    widest_name = std::max(widest_name, report.names[id].size());
    if (std::exchange(is_seen[report.profile.functions[id].module], 1) != 0) continue;
    object_width_ = std::max(object_width_, object_name(report.profile, id).size());
  }
  const size_t width = report.settings.terminal_width;
  if (width != 0 && indent() + std::clamp<size_t>(widest_name, 8, comfortable_name) > width) {
    object_width_ = 0;
  }
}

std::string TableLayout::comparison_figures(std::string_view before, std::string_view after,
                                            std::string_view difference, std::string_view growth,
                                            std::string_view margin, bool is_noise) const {
  const size_t width = text_.amount_width();
  return fmt::format("{:>{}} {:>{}}{} {:>8} {:>9} {} ", before, width, after, width,
                     shows_difference_ ? fmt::format(" {:>{}}", difference, width) : "", growth, margin,
                     is_noise ? '~' : ' ');
}

std::string TableLayout::heading_figures() const {
  if (!report_.header.base_title) return has_only_groups_ ? text_.cell("inclusive", "%") : text_.headings();
  return comparison_figures("before", "after", "difference", "change", "margin", false);
}

std::string TableLayout::object_cell(const std::string& object) const {
  return object_width_ == 0 ? "" : fmt::format("{:<{}}  ", object.empty() ? "-" : object, object_width_);
}

TextLine TableLayout::heading() const {
  if (has_only_groups_) return {heading_figures(), "root", Emphasis::heading};
  const bool is_inclusive = report_.header.base_title && report_.settings.sorts_by_inclusive;
  return {heading_figures(),
          object_cell("object") + (report_.settings.by_file ? "file" : "function") +
              (is_inclusive ? " (inclusive)" : ""),
          Emphasis::heading};
}

TextLine TableLayout::row(FunctionId function, const std::string& name) const {
  TextLine line{.label = object_cell(object_name(report_.profile, function)) + name, .function = function};
  if (!report_.header.base_title) {
    const Cost cost = report_.tree().cost_of(function, report_.settings.value);
    if (has_only_groups_) return {text_.cell(cost.inclusive), name, text_.emphasis(cost.inclusive), function};
    line.figures = text_.cell(cost.self) + (report_.settings.is_flat ? "" : text_.cell(cost.inclusive));
    line.emphasis = text_.emphasis(report_.settings.sorts_by_inclusive ? cost.inclusive : cost.self);
    return line;
  }
  const Change& change = ranked_change(report_, function);
  line.figures = comparison_figures(text_.unsigned_amount(change.before), text_.unsigned_amount(change.after),
                                    text_.amount(change.difference()), growth_text(change),
                                    margin_text(change, text_), change.is_noise());
  line.emphasis = change.is_noise() || change.difference() == 0 ? Emphasis::faint
                  : change.difference() > 0                     ? Emphasis::hot
                                                                : Emphasis::better;
  return line;
}

std::optional<std::string> explain_no_rows(const Report& report) {
  const Profile& profile = report.profile;
  if (profile.rows.empty()) {
    const bool is_untouched = !report.header.filters && !report.header.is_selection;
    return is_untouched ? explain_empty(profile.info, profile.stats, profile.threads.size())
                        : "no samples are left";
  }
  if (!functions_by_cost(report, 0).empty()) return std::nullopt;
  return report.header.base_title ? "no differences" : "all costs are 0";
}

std::vector<std::string> describe_noise(const Report& report) {
  const Change& total = report.changes().total;
  const Runs& runs = report.header.runs;
  if (!total.margin) {
    return {runs.keeps_only_growth
                ? "margins are unknown, as --drop-negative keeps only the noise that is growth"
                : "margins are unknown: there are no sample counts, and only one run a side"};
  }
  const ValueText text(report);
  return {
      fmt::format("total: {} before, {} after; {} with a margin of {}, {} noise",
                  text.unsigned_amount(total.before), text.unsigned_amount(total.after), growth_text(total),
                  margin_text(total, text), total.is_noise() ? "within" : "beyond"),
      fmt::format("~ marks noise, at {:g}% confidence, from {}", 100 * (1 - false_alarm_rate),
                  runs.count() == 2 ? "sample counts alone (one run a side)"
                                    : fmt::format("{} before and {} after",
                                                  format_count(runs.base_count, "run"), runs.input_count))};
}

}  // namespace profgrind
