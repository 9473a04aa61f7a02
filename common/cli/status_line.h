// One line on a terminal that is rewritten in place. Anywhere else, it writes nothing.
#pragma once

#include <cstdint>
#include <string_view>

namespace profgrind {

class StatusLine {
 public:
  // If another program writes to the terminal too, the line takes the bottom row, which is kept from
  // scrolling.
  StatusLine(bool is_wanted, bool shares_terminal);
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  bool is_active() const { return is_active_; }
  void show(std::string_view text);
  void clear();

 private:
  bool is_active_;
  bool shares_terminal_;
  bool is_shown_ = false;
  unsigned reserved_row_ = 0;
};

}  // namespace profgrind
