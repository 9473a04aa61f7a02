#include "pgconvert/terminal/exploration.h"

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "model/short_name.h"
#include "pgconvert/transform/comparison.h"
#include "pgconvert/transform/filter.h"
#include "pgconvert/transform/shape.h"

namespace profgrind {

Exploration::Exploration(const Profile& profile, const ReportSettings& settings, const ReportHeader& header)
    : whole_(profile), header_(header), by_function_(profile) {
  join_by_function(by_function_);
  const Choices first{settings.value};
  history_.push_back(
      {first, std::make_shared<Reports>(Reports{filter(by_function_, first), filter(whole_, first)})});
  adjust(report(), settings);
}

const Report& Exploration::code_report() {
  FilteredReport& of_code = history_.back().reports->of_code;
  if (!of_code.report) of_code = filter(whole_, choices());
  adjust(*of_code.report, report().settings);
  return *of_code.report;
}

void Exploration::choose(Choices chosen) {
  constexpr size_t most_kept = 4;
  const ReportSettings settings = report().settings;
  const bool has_same_rows = chosen.thread == choices().thread && chosen.filters == choices().filters;
  auto reports = has_same_rows ? history_.back().reports
                               : std::make_shared<Reports>(Reports{filter(by_function_, chosen)});
  history_.push_back({std::move(chosen), std::move(reports)});
  if (history_.size() > most_kept + 1) history_[history_.size() - most_kept - 1].reports.reset();
  adjust(report(), settings);
}

bool Exploration::undo() {
  if (history_.size() == 1) return false;
  const ReportSettings settings = report().settings;
  history_.pop_back();
  Step& step = history_.back();
  if (!step.reports) step.reports = std::make_shared<Reports>(Reports{filter(by_function_, step.choices)});
  adjust(report(), settings);
  return true;
}

Exploration::FilteredReport Exploration::filter(const Profile& profile, const Choices& chosen) const {
  std::unique_ptr<Profile> filtered;
  if (chosen.thread || !chosen.filters.empty()) {
    filtered = std::make_unique<Profile>(profile);
    if (chosen.thread) {
      filtered->keep_rows([&](const Row& row, std::span<int64_t>) { return row.thread == chosen.thread; });
    }
    for (const auto& [kind, function] : chosen.filters) {
      (kind == Choices::Filter::Kind::focus ? focus_on_function : hide_function)(*filtered, function);
    }
    if (filtered->rows.empty()) throw Error("that would leave no samples");
  }
  ReportHeader header = header_;
  header.filters = describe_filters(chosen);
  auto made = std::make_unique<Report>(filtered ? *filtered : profile, ReportSettings(), std::move(header),
                                       Console("pgconvert", true));
  return {std::move(filtered), std::move(made)};
}

void Exploration::adjust(Report& adjusted, ReportSettings settings) const {
  const size_t value = settings.value = choices().value;
  if (value != adjusted.settings.value) adjusted.built_changes.reset();
  adjusted.settings = std::move(settings);
  // The base's total is the reference, unless the base has none of this value.
  adjusted.header.base_total = value == whole_.default_value       ? header_.base_total
                               : total_of_base(whole_, value) == 0 ? 0
                                                                   : header_.reference[value];
}

std::optional<std::string> Exploration::describe_filters(const Choices& choices) const {
  std::vector<std::string> phrases;
  if (header_.filters) phrases.push_back(*header_.filters);
  if (choices.thread) phrases.push_back("thread " + name_of(*choices.thread));
  for (const auto& [kind, function] : choices.filters) {
    phrases.push_back((kind == Choices::Filter::Kind::focus ? "focus " : "hide ") +
                      shorten(whole_.functions[function].name));
  }
  return phrases.empty() ? std::nullopt : std::optional(join(phrases, ", "));
}

std::vector<std::pair<ThreadId, int64_t>> Exploration::thread_costs() const {
  std::map<ThreadId, int64_t> sums;
  for (size_t row = 0; row < whole_.rows.size(); ++row) {
    if (const int64_t cost = whole_.values_of(row)[choices().value]; cost != 0) {
      sums[whole_.rows[row].thread] += cost;
    }
  }
  std::vector<std::pair<ThreadId, int64_t>> costs(sums.begin(), sums.end());
  std::ranges::stable_sort(costs, std::greater(), [](const auto& entry) { return std::abs(entry.second); });
  return costs;
}

std::string Exploration::name_of(ThreadId thread) const {
  const Thread& row = whole_.threads[thread];
  const std::string& process = whole_.process_of(thread).name;
  std::vector<std::string> words;
  if (!row.name.empty()) words.push_back(row.name);
  if (row.tid != 0) words.push_back(std::to_string(row.tid));
  if (!process.empty() && process != row.name) words.push_back("of " + process);
  return words.empty() ? "unknown" : printable(join(words, " "));
}

}  // namespace profgrind
