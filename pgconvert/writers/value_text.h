// Formats values for people to read, in the text reports and the graph.
#pragma once

#include <string>
#include <vector>

#include "pgconvert/analysis/report.h"
#include "pgconvert/writers/text_lines.h"

namespace profgrind {

// The number of nanoseconds in the unit, or nothing if it is not a unit of time.
std::optional<double> nanoseconds_in(std::string_view unit);
// Such as 1.25 s, 3.50 MiB or 1,234.
std::string format_amount(uint64_t count, std::string_view unit);

// Formats the value that a report shows. In a comparison, numbers have signs.
class ValueText {
 public:
  explicit ValueText(const Report& report);
  // For source and instructions. On a narrow terminal, the cells have only shares, to leave room for the
  // code.
  static ValueText for_code(const Report& report);

  std::string amount(int64_t value) const;           // 1.25 s, 3.50 MiB, 1,234
  std::string unsigned_amount(int64_t value) const;  // for a side of a comparison, which is not a change
  std::string share(int64_t value) const;
  // Two columns, as wide as any value needs.
  std::string cell(int64_t value) const { return cell(amount(value), share(value)); }
  std::string cell(std::string_view left, std::string_view right) const;
  // Self and inclusive, blank where they are 0.
  std::string cells(Cost cost) const;
  std::string headings() const;
  size_t amount_width() const { return width_; }
  // The emphasis depends on the value's share of the total, and in a comparison on its sign.
  Emphasis emphasis(int64_t value) const;
  // A line of a listing, with `cells(cost)` before the label.
  TextLine line(Cost cost, std::string label, FunctionId function = no_id<FunctionId>) const;

 private:
  std::string sign(int64_t value) const { return value < 0 ? "-" : value > 0 && is_signed_ ? "+" : ""; }

  const ValueType& type_;
  uint64_t reference_;
  bool is_signed_;
  bool is_flat_;
  bool has_only_shares_ = false;
  size_t width_;
};

// The lines that open a report: what was profiled, its total, and its limitations.
std::vector<std::string> describe_profile(const Report& report);

}  // namespace profgrind
