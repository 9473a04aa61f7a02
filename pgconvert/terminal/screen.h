// The terminal in full-screen mode. No other part of the program uses ncurses.
#pragma once

#include <cstdio>
#include <functional>
#include <string>

#include "base/owner.h"
#include "pgconvert/writers/text_lines.h"

struct screen;

namespace profgrind {

// A key is either a Unicode code point or one of these values, which lie beyond the Unicode range.
enum Key : char32_t {
  key_up = 0x110000,
  key_down,
  key_left,
  key_right,
  key_page_up,
  key_page_down,
  key_home,
  key_end,
  key_enter,
  key_escape,
  key_backspace,
  key_help,
  key_resize,
  key_hangup,  // the terminal has gone
  key_other,
};

// Only one can exist at a time. The terminal is restored when it is destroyed, and at any fatal signal.
class Screen {
 public:
  // Keys are read from /dev/tty, so the profile can come from standard input. Throws Error if the terminal
  // cannot be used.
  explicit Screen(bool uses_color);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  size_t rows() const;
  size_t columns() const;

  void clear_rows();
  // Cuts the text at the right edge.
  void draw(size_t row, const TextLine& line, bool is_highlighted = false);
  // Shows what has been drawn, and waits for a key.
  char32_t read_key();
  // Restores the terminal's normal state while running work that may exit the process without cleaning up.
  void run_outside(const std::function<void()>& work);

 private:
  Owner<FILE, fclose> keyboard_;
  ::screen* screen_ = nullptr;
  bool uses_color_ = false;
};

}  // namespace profgrind
