#include "pgconvert/writers/value_text.h"

#include <fmt/core.h>

#include "base/text.h"
#include "model/fractions.h"

namespace profgrind {
namespace {

uint64_t magnitude(int64_t value) {
  return static_cast<uint64_t>(std::abs(value));
}

// `steps` lists each unit with its size, measured in the previous unit.
std::string in_best_unit(double amount, std::initializer_list<std::pair<const char*, double>> steps) {
  const char* unit = nullptr;
  for (const auto& [name, size] : steps) {
    if (unit != nullptr && amount < size) break;
    amount /= size;
    unit = name;
  }
  return fmt::format("{:.{}f} {}", amount, unit == steps.begin()->first ? 0 : 2, unit);
}

}  // namespace

std::optional<double> nanoseconds_in(std::string_view unit) {
  for (const auto& [name, size] :
       {std::pair{"nanoseconds", 1.0}, {"microseconds", 1e3}, {"milliseconds", 1e6}, {"seconds", 1e9}}) {
    if (unit == name) return size;
  }
  return std::nullopt;
}

std::string format_amount(uint64_t count, std::string_view unit) {
  const auto amount = static_cast<double>(count);
  if (count == 0) return "0";
  if (unit == fraction_unit) return format_fraction(static_cast<int64_t>(count));
  if (unit == "bytes") {
    return in_best_unit(amount, {{"B", 1}, {"KiB", 1024}, {"MiB", 1024}, {"GiB", 1024}, {"TiB", 1024}});
  }
  if (const std::optional<double> size = nanoseconds_in(unit)) {
    return in_best_unit(amount * *size, {{"ns", 1}, {"us", 1000}, {"ms", 1000}, {"s", 1000}});
  }
  return format_count(count);
}

ValueText::ValueText(const Report& report)
    : type_(report.profile.value_types[report.settings.value]),
      reference_(magnitude(report.header.reference[report.settings.value])),
      is_signed_(report.header.base_title.has_value()),
      is_flat_(report.settings.is_flat),
      width_(std::max<size_t>({amount(report.header.reference[report.settings.value]).size() + 1,
                               amount(report.tree().total[report.settings.value]).size() + 1, 11})) {}

ValueText ValueText::for_code(const Report& report) {
  constexpr size_t roomy_terminal = 120;
  ValueText text(report);
  text.has_only_shares_ =
      report.settings.terminal_width != 0 && report.settings.terminal_width < roomy_terminal;
  return text;
}

std::string ValueText::amount(int64_t value) const {
  return sign(value) + format_amount(magnitude(value), type_.unit);
}

std::string ValueText::unsigned_amount(int64_t value) const {
  return (value < 0 ? "-" : "") + format_amount(magnitude(value), type_.unit);
}

std::string ValueText::share(int64_t value) const {
  return sign(value) + format_share(magnitude(value), reference_);
}

std::string ValueText::cell(std::string_view left, std::string_view right) const {
  if (has_only_shares_) return fmt::format("{:>8}  ", right);
  return fmt::format("{:>{}} {:>8}  ", left, width_, right);
}

std::string ValueText::cells(Cost cost) const {
  const auto or_blank = [&](int64_t value) { return value == 0 ? cell("", "") : cell(value); };
  return or_blank(cost.self) + (is_flat_ ? "" : or_blank(cost.inclusive));
}

std::string ValueText::headings() const {
  if (has_only_shares_) return cell("", "self") + (is_flat_ ? "" : cell("", "incl."));
  return cell("self", "%") + (is_flat_ ? "" : cell("inclusive", "%"));
}

Emphasis ValueText::emphasis(int64_t value) const {
  // As in `perf report`, the steps are at 5% and 0.5%.
  if (value == 0 || magnitude(value) < reference_ / 200) return Emphasis::none;
  if (value < 0) return Emphasis::better;
  return is_signed_ || magnitude(value) >= reference_ / 20 ? Emphasis::hot : Emphasis::warm;
}

TextLine ValueText::line(Cost cost, std::string label, FunctionId function) const {
  return {cells(cost), std::move(label), emphasis(cost.inclusive), function, cost.inclusive};
}

std::vector<std::string> describe_profile(const Report& report) {
  const Profile& profile = report.profile;
  const ReportHeader& header = report.header;
  const ValueType& type = profile.value_types[report.settings.value];
  const int64_t reference = header.reference[report.settings.value];
  const int64_t total = report.tree().total[report.settings.value];
  const ValueText text(report);
  const std::string change = fmt::format("{} ({})", text.amount(total), text.share(total));
  std::vector<std::string> lines{header.title};
  if (header.base_title) {
    lines.push_back(fmt::format("compared with {}, where {} was {}{}", *header.base_title, type.name,
                                format_amount(magnitude(header.base_total), type.unit),
                                !header.filters ? ": " + change : ""));
  } else {
    const std::string events = profile.info.event_names();
    const std::string samples =
        format_count(header.counts.recorded(), "sample") + (events.empty() ? "" : " of " + events) + "; ";
    lines.push_back(fmt::format("{}total {}: {}", profile.find_value(ValueRole::sample_count) ? samples : "",
                                type.name, text.amount(!header.filters ? total : reference)));
  }
  if (header.filters) lines.push_back(fmt::format("with {}: {}", *header.filters, change));
  for (const std::string& note : header.notes) lines.push_back("note: " + note);
  for (std::string& line : lines) line = printable(line);
  return lines;
}

}  // namespace profgrind
