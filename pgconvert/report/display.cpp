#include "pgconvert/report/display.h"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "profile/function_match.h"

namespace profgrind {
namespace {

uint64_t magnitude(int64_t value) {
  return static_cast<uint64_t>(std::abs(value));
}

// `steps` has each unit with its size in the one before.
std::string in_best_unit(double amount, std::initializer_list<std::pair<const char*, double>> steps) {
  const char* unit = nullptr;
  for (const auto& [name, size] : steps) {
    if (unit != nullptr && amount < size) break;
    amount /= size;
    unit = name;
  }
  return fmt::format("{:.{}f} {}", amount, unit == steps.begin()->first ? 0 : 2, unit);
}

std::string format_amount(uint64_t count, std::string_view unit) {
  const auto amount = static_cast<double>(count);
  if (count == 0) return "0";
  if (unit == "bytes")
    return in_best_unit(amount, {{"B", 1}, {"KiB", 1024}, {"MiB", 1024}, {"GiB", 1024}, {"TiB", 1024}});
  for (const auto& [name, size] :
       {std::pair{"nanoseconds", 1.0}, {"microseconds", 1e3}, {"milliseconds", 1e6}, {"seconds", 1e9}}) {
    if (unit == name)
      return in_best_unit(amount * size, {{"ns", 1}, {"us", 1000}, {"ms", 1000}, {"s", 1000}});
  }
  return format_count(count);
}

// Moves back to the start of a UTF-8 character.
size_t character_start(std::string_view text, size_t at) {
  while (at > 0 && (text[at] & 0xc0) == 0x80) --at;
  return at;
}

std::string abbreviate(const std::string& name, size_t longest) {
  if (name.size() <= longest) return name;
  std::string brief = shorten(name);
  if (brief.size() <= longest) return brief;
  return brief.substr(0, character_start(brief, longest / 3)) + "..." +
         brief.substr(character_start(brief, brief.size() - (2 * longest / 3 - 3)));
}

}  // namespace

ValueText::ValueText(const Report& report)
    : type_(report.profile.value_types[report.settings.value]),
      reference_(magnitude(report.background.reference[report.settings.value])),
      is_signed_(report.background.base_title.has_value()),
      is_flat_(report.settings.is_flat),
      width_(std::max<size_t>(
          amount(static_cast<int64_t>(reference_) + std::abs(report.tree().total[report.settings.value]))
                  .size() +
              1,
          11)) {}

std::string ValueText::amount(int64_t value) const {
  return sign(value) + format_amount(magnitude(value), type_.unit);
}

std::string ValueText::share(int64_t value) const {
  return sign(value) + format_share(magnitude(value), reference_);
}

std::string ValueText::cell(std::string_view left, std::string_view right) const {
  return fmt::format("{:>{}} {:>8}  ", left, width_, right);
}

std::string ValueText::cells(Cost cost) const {
  const auto or_blank = [&](int64_t value) { return value == 0 ? cell("", "") : cell(value); };
  return or_blank(cost.self) + (is_flat_ ? "" : or_blank(cost.inclusive));
}

std::string ValueText::headings() const {
  return cell("self", "%") + (is_flat_ ? "" : cell("inclusive", "%"));
}

std::vector<std::string> describe_profile(const Report& report) {
  const Profile& profile = report.profile;
  const Background& background = report.background;
  const ValueType& type = profile.value_types[report.settings.value];
  const int64_t reference = background.reference[report.settings.value];
  const int64_t total = report.tree().total[report.settings.value];
  const ValueText text(report);
  const std::string change = fmt::format("{} ({})", text.amount(total), text.share(total));
  std::vector<std::string> lines{background.title};
  if (background.base_title) {
    lines.push_back(fmt::format("compared with {}, where {} was {}{}", *background.base_title, type.name,
                                format_amount(magnitude(reference), type.unit),
                                background.filters.empty() ? ": " + change : ""));
  } else {
    const std::string events = profile.recording.event_names();
    const std::string samples =
        format_count(background.counts.recorded(), "sample") + (events.empty() ? "" : " of " + events) + "; ";
    lines.push_back(fmt::format("{}total {}: {}", profile.find_value("samples") ? samples : "", type.name,
                                text.amount(background.filters.empty() ? total : reference)));
  }
  if (!background.filters.empty()) lines.push_back(fmt::format("with {}: {}", background.filters, change));
  for (std::string& line : lines) line = printable(line);
  return lines;
}

std::vector<FunctionId> functions_by_cost(const Report& report, size_t ranked_count) {
  std::vector<std::tuple<int64_t, int64_t, bool, std::string_view, FunctionId>> ranked;
  for (const FunctionId id : report.profile.functions.ids()) {
    auto [first, second] = report.tree().cost_of(id, report.settings.value);
    if (report.settings.sorts_by_inclusive) std::swap(first, second);
    if (first != 0 || second != 0)
      ranked.emplace_back(-std::abs(first), -std::abs(second), first < 0, report.names[id], id);
  }
  const auto middle = ranked.begin() + static_cast<ptrdiff_t>(std::min(ranked_count, ranked.size()));
  std::ranges::nth_element(ranked, middle);
  std::sort(ranked.begin(), middle);
  std::vector<FunctionId> functions;
  functions.reserve(ranked.size());
  for (const auto& entry : ranked) functions.push_back(std::get<FunctionId>(entry));
  return functions;
}

std::vector<FunctionId> listed_functions(const Report& report) {
  const Pattern pattern = report.settings.listed.value_or(Pattern(""));
  std::vector<FunctionId> functions = functions_by_cost(report);
  std::erase_if(functions, [&](FunctionId id) {
    return !matches_name(pattern, report.profile.functions[id]) && !pattern.is_found_in(report.names[id]);
  });
  if (functions.empty())
    throw Error("no function with a cost matches '{}'; '-f text --top 0' lists them", pattern.text());
  return functions;
}

std::vector<std::string> display_names(const Report& report, const std::vector<FunctionId>& functions,
                                       size_t longest) {
  if (!report.settings.shortens_names) longest = SIZE_MAX;
  std::map<std::string, size_t> uses;
  for (const FunctionId id : functions) {
    if (report.names[id].size() <= longest) uses[report.names[id]] = 1;
  }
  std::vector<std::string> names;
  for (const FunctionId id : functions) {
    std::string& name = names.emplace_back(abbreviate(report.names[id], longest));
    if (name == report.names[id]) continue;
    if (const size_t number = ++uses[name]; number > 1) name += fmt::format(" [#{}]", number);
  }
  return names;
}

}  // namespace profgrind
