#include "pgconvert/analysis/regressions.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "pgconvert/analysis/ranking.h"

namespace profgrind {
namespace {

constexpr size_t most_listed = 10;
constexpr size_t most_undecided = 3;
// Noise in functions that are cheaper than this share of the total is not worth a note.
constexpr double least_noted_share = 0.02;

std::string describe_growth(const std::string& name, const Change& change) {
  if (change.before == 0) return name + " is new";
  const std::string margin =
      change.margin ? fmt::format(" (margin {:.1f}%)", 100 * change.relative(*change.margin)) : "";
  return fmt::format("{} has grown by {:.1f}%{}", name, 100 * change.growth(), margin);
}

// These rows describe gaps in the recording and not the program, so they count only towards the total.
bool is_recording_artifact(const Function& function) {
  return function.pseudo == PseudoFrame::unsampled || function.pseudo == PseudoFrame::lost;
}

}  // namespace

Verdict judge_growth(const Report& report, double limit) {
  const Changes& changes = report.changes();
  Verdict verdict{limit, changes.total.margin.has_value()};
  const auto judge = [&](const std::string& name, const Change& change) {
    if (change.growth() <= limit) return;
    if (!change.is_noise()) {
      verdict.regressions.push_back(describe_growth(name, change));
    } else if (static_cast<double>(change.after) >=
               least_noted_share * static_cast<double>(changes.total.after)) {
      verdict.undecided.push_back(describe_growth(name, change));
    }
  };
  judge("the total", changes.total);
  for (const FunctionId id : table_functions(report)) {
    if (!is_recording_artifact(report.profile.functions[id])) judge(report.names[id], changes.self[id]);
  }
  return verdict;
}

void Verdict::print(const Console& console) const {
  if (!is_noise_known) {
    console.warn(
        "the noise is unknown, so all growth counts; give several runs a side with --add and --base");
  }
  if (!undecided.empty()) {
    console.note(fmt::format("within noise: {}; more runs or a higher 'pgcollect -F' would decide",
                             join(first_few(undecided, most_undecided), ", ")));
  }
  for (const std::string& regression : first_few(regressions, most_listed)) {
    console.warn(fmt::format("--fail-above {:g}: {}", 100 * limit, regression));
  }
}

}  // namespace profgrind
