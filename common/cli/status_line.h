// One line on a terminal that is rewritten in place. It writes nothing if standard error is not a terminal.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "cli/bottom_row.h"

namespace profgrind {

// Whether this process is in a background job of the terminal on standard error.
bool is_background_job();

class StatusLine {
 public:
  // If another program writes to the terminal too, the line takes the bottom row, which is kept from
  // scrolling. A process that has left the terminal's session must supply its own `is_in_background`.
  StatusLine(bool is_wanted, bool shares_terminal,
             std::function<bool()> is_in_background = is_background_job);
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  bool is_active() const { return is_active_; }
  // Clears the line instead while the job is in the background, or an editor or a pager has the screen.
  void show(std::string_view text);
  void clear();

 private:
  bool is_active_;
  bool shares_terminal_;
  std::function<bool()> is_in_background_;
  bool is_shown_at_cursor_ = false;
  std::optional<BottomRow> bottom_row_;
};

}  // namespace profgrind
