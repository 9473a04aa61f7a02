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

bool is_dumb_terminal() {
  const char* name = std::getenv("TERM");
  return name != nullptr && std::string_view(name) == "dumb";
}

// Full-screen programs turn canonical mode off.
bool is_in_canonical_mode() {
  termios mode{};
  return tcgetattr(STDERR_FILENO, &mode) == 0 && (mode.c_lflag & ICANON) != 0;
}

}  // namespace

bool is_background_job() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

StatusLine::StatusLine(bool is_wanted, bool shares_terminal, std::function<bool()> is_in_background)
    : is_active_(is_wanted && isatty(STDERR_FILENO) != 0 && !is_dumb_terminal()),
      shares_terminal_(shares_terminal),
      is_in_background_(std::move(is_in_background)) {}

void StatusLine::show(std::string_view text) {
  if (!is_active_) return;
  if (is_in_background_() || !is_in_canonical_mode()) return clear();
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const std::string line = printable(text).substr(0, size.ws_col > 1 ? size.ws_col - 1U : 79);
  const bool uses_bottom_row = shares_terminal_ && size.ws_row > 2;
  if (uses_bottom_row != bottom_row_.has_value()) clear();
  if (uses_bottom_row) {
    if (!bottom_row_) bottom_row_.emplace();
    bottom_row_->show(size.ws_row, line);
  } else {
    std::fputs(fmt::format("{}{}\r", erase_line, line).c_str(), stderr);
    is_shown_at_cursor_ = true;
  }
}

void StatusLine::clear() {
  bottom_row_.reset();
  if (std::exchange(is_shown_at_cursor_, false)) std::fputs(erase_line, stderr);
}

}  // namespace profgrind
