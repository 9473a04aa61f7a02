#include "cli/status_line.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "base/text.h"

namespace profgrind {
namespace {

constexpr std::string_view save_cursor = "\0337";
constexpr std::string_view restore_cursor = "\0338";
constexpr std::string_view erase_line = "\r\033[K";

void put(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

bool is_dumb_terminal() {
  const char* name = std::getenv("TERM");
  return name != nullptr && std::string_view(name) == "dumb";
}

// Not while this is a background job, or while an editor or a pager has the screen.
bool may_draw() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  termios mode{};
  return (foreground <= 0 || foreground == getpgrp()) && tcgetattr(STDERR_FILENO, &mode) == 0 &&
         (mode.c_lflag & ICANON) != 0;
}

}  // namespace

StatusLine::StatusLine(bool is_wanted, bool shares_terminal)
    : is_active_(is_wanted && isatty(STDERR_FILENO) != 0 && !is_dumb_terminal()),
      shares_terminal_(shares_terminal) {}

void StatusLine::show(std::string_view text) {
  if (!is_active_) return;
  if (!may_draw()) return clear();
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const std::string line = printable(text).substr(0, size.ws_col > 1 ? size.ws_col - 1U : 79);
  const unsigned row = shares_terminal_ && size.ws_row > 2 ? size.ws_row : 0;
  if (row != reserved_row_) {
    clear();
    // Down and up again, which makes room if the cursor is in the last row.
    if (row != 0) put(fmt::format("\033D\033M{}\033[1;{}r{}", save_cursor, row - 1, restore_cursor));
    reserved_row_ = row;
  }
  put(row == 0 ? fmt::format("{}{}\r", erase_line, line)
               : fmt::format("{}\033[{}H{}{}{}", save_cursor, row, erase_line, line, restore_cursor));
  is_shown_ = true;
}

void StatusLine::clear() {
  if (!std::exchange(is_shown_, false)) return;
  const unsigned row = std::exchange(reserved_row_, 0);
  put(row == 0 ? std::string(erase_line)
               : fmt::format("{}\033[r\033[{}H{}{}", save_cursor, row, erase_line, restore_cursor));
}

}  // namespace profgrind
