// Writes the costliest functions as a table, for a terminal.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/file.h"
#include "base/text.h"
#include "pgconvert/report/report.h"
#include "profile/sample_counts.h"

namespace profgrind {
namespace {

std::string format_value(int64_t value, const ValueType& type) {
  const auto count = static_cast<uint64_t>(value);
  if (type.unit != "nanoseconds") return format_count(count);
  const uint64_t hundredths = (count + 5'000) / 10'000;
  return fmt::format("{}.{:02} ms", format_count(hundredths / 100), hundredths % 100);
}

std::vector<FunctionId> by_cost(const Report& report) {
  const FrameTree& tree = report.tree;
  std::vector<FunctionId> functions;
  for (const FunctionId id : report.profile.functions.ids()) {
    if (sample_count(tree.function_inclusive[id]) != 0) functions.push_back(id);
  }
  const size_t value = report.settings.value;
  std::ranges::sort(functions, {}, [&](FunctionId id) {
    return std::tuple(-tree.function_self[id][value], -tree.function_inclusive[id][value],
                      std::string_view(report.names[id]));
  });
  return functions;
}

}  // namespace

std::string as_table(const Report& report) {
  const Profile& profile = report.profile;
  const FrameTree& tree = report.tree;
  const size_t value = report.settings.value;
  const ValueType& type = profile.value_types[value];
  std::string out = printable(shell_words(profile.recording.command)) + "\n";
  if (profile.samples.empty()) return out + explain_empty(profile) + "\n";

  SampleCounts counts;
  counts.add(profile);
  const std::string total = format_value(tree.total[value], type);
  out += fmt::format("{} of {}; total {}: {}\n\n", format_count(counts.recorded(), "sample"),
                     printable(profile.recording.event_names()), printable(type.name), total);

  std::vector<FunctionId> functions = by_cost(report);
  const size_t hidden =
      report.settings.top == 0 ? 0 : functions.size() - std::min(report.settings.top, functions.size());
  functions.resize(functions.size() - hidden);
  const auto object_of = [&](FunctionId id) {
    const std::string& path = profile.modules[profile.functions[id].module].path;
    return path.empty() ? "-" : printable(base_name(path));
  };
  size_t object_width = std::string_view("object").size();
  for (const FunctionId id : functions) object_width = std::max(object_width, object_of(id).size());
  const size_t width = std::max(total.size(), std::string_view("inclusive").size());

  const auto cell = [&](std::string_view cost, std::string_view share) {
    return fmt::format("{:>{}} {:>7}  ", cost, width, share);
  };
  const auto cost_cell = [&](Costs costs) {
    return cell(format_value(costs[value], type),
                format_share(static_cast<uint64_t>(costs[value]), static_cast<uint64_t>(tree.total[value])));
  };
  out += fmt::format("{}{}{:<{}}  function\n", cell("self", "%"), tree.is_flat ? "" : cell("inclusive", "%"),
                     "object", object_width);
  for (const FunctionId id : functions) {
    out += fmt::format("{}{}{:<{}}  {}\n", cost_cell(tree.function_self[id]),
                       tree.is_flat ? "" : cost_cell(tree.function_inclusive[id]), object_of(id),
                       object_width, report.names[id]);
  }
  if (hidden != 0) out += fmt::format("({} more; --top 0 shows all)\n", format_count(hidden));
  return out;
}

}  // namespace profgrind
