// Lines of the text reports. The writers print them, and the interactive browser scrolls through them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "pgconvert/analysis/report.h"

namespace profgrind {

enum class Emphasis : uint8_t { none, heading, hot, warm, faint, better };

struct TextLine {
  std::string figures = {};  // the columns of numbers, which get the color
  std::string label = {};
  Emphasis emphasis = Emphasis::none;
  FunctionId function = no_id<FunctionId>;  // the one that the line names
  int64_t cost = 0;                         // inclusive, of a source line or an instruction

  bool is_emphasized_whole() const { return emphasis == Emphasis::heading || emphasis == Emphasis::faint; }
};

// The columns that are left for a name after `used` others. Without a terminal, that is a fixed number.
size_t room_for_name(const ReportSettings& settings, size_t used);
// The function's name, abbreviated to fit that room unless --names was given.
std::string fitted_name(const Report& report, FunctionId function, size_t used);

// Breaks a sentence between words, so that it fits the terminal. If the output is not a terminal, the
// sentence stays on one line.
std::string wrap_for_terminal(std::string_view text, const ReportSettings& settings);

// Returns the whole text of a report: the lines that describe the profile, followed by `lines`.
std::string print_report(const Report& report, std::span<const TextLine> lines);

// Each of these returns a section for each function, which starts with a blank line.
std::vector<TextLine> caller_lines(const Report& report, std::span<const FunctionId> functions);
std::vector<TextLine> source_lines(const Report& report, std::span<const FunctionId> functions);
std::vector<TextLine> instruction_lines(const Report& report, std::span<const FunctionId> functions);

}  // namespace profgrind
