// Reserves the terminal's bottom row by shortening the scroll region. The region is restored on destruction,
// and before job control stops the process, as with Ctrl-Z. Only one instance may exist at a time.
#pragma once

#include <string_view>

namespace profgrind {

inline constexpr const char* erase_line = "\r\033[K";

class BottomRow {
 public:
  // Handles only the stop signals that have their default action. exec resets a handler to that action, so a
  // command that is started meanwhile gets the dispositions that it would have had anyway.
  BottomRow();
  BottomRow(const BottomRow&) = delete;
  BottomRow& operator=(const BottomRow&) = delete;
  ~BottomRow();

  // `row` is the terminal's height. The row is reserved again after a stop or a change of height.
  void show(unsigned row, std::string_view text);
};

}  // namespace profgrind
