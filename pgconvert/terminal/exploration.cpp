#include "pgconvert/terminal/exploration.h"

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "model/short_name.h"
#include "pgconvert/transform/comparison.h"
#include "pgconvert/transform/filter.h"

namespace profgrind {

Exploration::Exploration(const Profile& profile, const ReportSettings& settings, const ReportHeader& header)
    : whole_(profile),
      header_(header),
      history_{{settings.value}},
      report_(std::make_unique<Report>(profile, settings, header, Console("pgconvert", true))) {}

void Exploration::choose(Choices choices) {
  apply(choices);
  history_.push_back(std::move(choices));
}

bool Exploration::undo() {
  if (history_.size() == 1) return false;
  history_.pop_back();
  apply(history_.back());
  return true;
}

void Exploration::apply(const Choices& choices) {
  std::unique_ptr<Profile> filtered;
  if (choices.thread || !choices.filters.empty()) {
    filtered = std::make_unique<Profile>(whole_);
    if (choices.thread) {
      filtered->keep_rows([&](const Row& row, std::span<int64_t>) { return row.thread == choices.thread; });
    }
    for (const auto& [kind, function] : choices.filters) {
      (kind == Choices::Filter::Kind::focus ? focus_on_function : hide_function)(*filtered, function);
    }
    if (filtered->rows.empty()) throw Error("that would leave no samples");
  }
  ReportSettings settings = report_->settings;
  settings.value = choices.value;
  ReportHeader header = header_;
  header.filters = describe_filters(choices);
  // The base's total is the reference, unless the base has none of this value.
  if (choices.value != whole_.default_value) {
    header.base_total = total_of_base(whole_, choices.value) == 0 ? 0 : header.reference[choices.value];
  }
  report_ = std::make_unique<Report>(filtered ? *filtered : whole_, std::move(settings), std::move(header),
                                     report_->console);
  filtered_ = std::move(filtered);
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
    if (const int64_t cost = whole_.values_of(row)[choices().value]; cost != 0)
      sums[whole_.rows[row].thread] += cost;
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
