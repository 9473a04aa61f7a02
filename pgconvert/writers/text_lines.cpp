#include "pgconvert/writers/text_lines.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "pgconvert/analysis/ranking.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {
namespace {

std::string in_color(const TextLine& line) {
  // ECMA-48 codes, indexed by Emphasis.
  constexpr std::array<std::string_view, 6> codes{"", "1", "31", "33", "2", "32"};
  const bool is_whole_line = line.is_emphasized_whole();
  return fmt::format("\x1b[{}m{}{}\x1b[0m{}", codes.at(static_cast<size_t>(line.emphasis)), line.figures,
                     is_whole_line ? line.label : "", is_whole_line ? "" : line.label);
}

}  // namespace

size_t room_for_name(const ReportSettings& settings, size_t used) {
  constexpr size_t without_terminal = 100;
  constexpr size_t least = 20;
  if (settings.terminal_width == 0) return settings.by_file ? SIZE_MAX : without_terminal;
  return std::max(settings.terminal_width, used + least) - used;
}

std::string fitted_name(const Report& report, FunctionId function, size_t used) {
  return abbreviate(report.names[function],
                    report.settings.shortens_names ? room_for_name(report.settings, used) : SIZE_MAX);
}

std::string wrap_for_terminal(std::string_view text, const ReportSettings& settings) {
  constexpr std::string_view indent = "  ";
  std::string out;
  for (size_t room = settings.terminal_width;
       settings.terminal_width > indent.size() && text.size() > room;) {
    const size_t gap = text.rfind(' ', room);
    if (gap == std::string_view::npos) break;
    out.append(text.substr(0, gap)).append("\n").append(indent);
    text.remove_prefix(gap + 1);
    room = settings.terminal_width - indent.size();
  }
  return out.append(text);
}

std::string print_report(const Report& report, std::span<const TextLine> lines) {
  std::string out;
  for (const std::string& line : describe_profile(report)) {
    out += wrap_for_terminal(line, report.settings) + "\n";
  }
  for (const TextLine& line : lines) {
    out += report.settings.uses_color && line.emphasis != Emphasis::none ? in_color(line)
                                                                         : line.figures + line.label;
    out += '\n';
  }
  return out;
}

}  // namespace profgrind
