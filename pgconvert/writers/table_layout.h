// The columns of the function table, fitted to the terminal.
#pragma once

#include <span>

#include "pgconvert/writers/value_text.h"

namespace profgrind {

class TableLayout {
 public:
  // `functions` are the rows that will be shown.
  TableLayout(const Report& report, std::span<const FunctionId> functions);

  TextLine heading() const;
  // The number of columns before the name.
  size_t indent() const { return figures_width_ + (object_width_ == 0 ? 0 : object_width_ + 2); }
  TextLine row(FunctionId function, const std::string& name) const;

 private:
  std::string heading_figures() const;
  std::string comparison_figures(std::string_view before, std::string_view after, std::string_view difference,
                                 std::string_view growth, std::string_view margin, bool is_noise) const;
  std::string object_cell(const std::string& object) const;

  const Report& report_;
  ValueText text_;
  bool shows_difference_;
  bool has_only_groups_ = false;  // the roots that --by adds, which have no self cost and no object
  size_t figures_width_ = 0;
  size_t object_width_ = 0;  // 0 if there is no such column
};

// The name of the function's program or library, without its directory. Empty if it is unknown.
std::string object_name(const Profile& profile, FunctionId function);
// If no function has a cost, returns the reason.
std::optional<std::string> explain_no_rows(const Report& report);
// For a comparison: how sure the change of the total is, and where the margins come from.
std::vector<std::string> describe_noise(const Report& report);

}  // namespace profgrind
