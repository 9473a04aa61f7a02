// The user's choices in the interactive browser, their undo history, and the report that results from them.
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

    bool operator==(const Filter&) const = default;
  };

  size_t value = 0;
  std::optional<ThreadId> thread = std::nullopt;
  std::vector<Filter> filters = {};  // applied in this order
};

// Functions and threads keep their ids under all choices.
class Exploration {
 public:
  Exploration(const Profile& profile, const ReportSettings& settings, const ReportHeader& header);

  // `choose` and `undo` replace both reports. `report` has correct costs only for whole functions, which
  // makes it several times faster to filter than `code_report`.
  Report& report() { return *history_.back().reports->of_functions.report; }
  const Report& code_report();
  const Choices& choices() const { return history_.back().choices; }

  // Throws Error, and changes nothing, if no samples would be left.
  void choose(Choices chosen);
  // Returns false if there is nothing to undo.
  bool undo();

  // The threads with a cost in the chosen value, costliest first. Filters are not applied.
  std::vector<std::pair<ThreadId, int64_t>> thread_costs() const;
  std::string name_of(ThreadId thread) const;

 private:
  struct FilteredReport {
    std::unique_ptr<Profile> profile;  // null if nothing is filtered
    std::unique_ptr<Report> report;
  };
  struct Reports {
    FilteredReport of_functions;
    FilteredReport of_code = {};  // empty until it is needed
  };
  struct Step {
    Choices choices;
    std::shared_ptr<Reports> reports;  // null for older steps, to save memory
  };

  FilteredReport filter(const Profile& profile, const Choices& chosen) const;
  // Gives the report the current value, and these settings.
  void adjust(Report& adjusted, ReportSettings settings) const;
  std::optional<std::string> describe_filters(const Choices& choices) const;

  const Profile& whole_;
  ReportHeader header_;
  Profile by_function_;
  std::vector<Step> history_;
};

}  // namespace profgrind
