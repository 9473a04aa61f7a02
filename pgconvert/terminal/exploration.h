// What the user has chosen in the browser, with undo, and the report that follows from it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pgconvert/analysis/report.h"

namespace profgrind {

struct Choices {
  struct Filter {
    enum class Kind : uint8_t { focus, hide };

    Kind kind;
    FunctionId function;
  };

  size_t value = 0;
  std::optional<ThreadId> thread = std::nullopt;
  std::vector<Filter> filters = {};  // applied in this order
};

// Functions and threads keep their ids under all choices.
class Exploration {
 public:
  Exploration(const Profile& profile, const ReportSettings& settings, const ReportHeader& header);

  // It is replaced by `choose` and `undo`.
  Report& report() { return *report_; }
  const Choices& choices() const { return history_.back(); }

  // Throws Error, and changes nothing, if no samples would be left.
  void choose(Choices choices);
  // False if there is nothing to undo.
  bool undo();

  // The threads with a cost in the chosen value, costliest first. Filters are not applied.
  std::vector<std::pair<ThreadId, int64_t>> thread_costs() const;
  std::string name_of(ThreadId thread) const;

 private:
  void apply(const Choices& choices);
  std::optional<std::string> describe_filters(const Choices& choices) const;

  const Profile& whole_;
  ReportHeader header_;
  std::vector<Choices> history_;
  std::unique_ptr<Profile> filtered_;  // null if nothing is filtered
  std::unique_ptr<Report> report_;
};

}  // namespace profgrind
