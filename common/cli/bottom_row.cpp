#include "cli/bottom_row.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <tuple>
#include <utility>

namespace profgrind {
namespace {

constexpr std::array stop_signals{SIGTSTP, SIGTTIN, SIGTTOU};
constexpr std::string_view save_cursor = "\0337";
constexpr std::string_view restore_cursor = "\0338";

// A signal handler can reach only global state. A TerminalLock protects it.
struct {
  std::atomic_flag is_locked;
  unsigned reserved_row = 0;
  std::string release_sequence;
} terminal;

// Keeps the signal handler out: on this thread by blocking the signals, and on others by a spin lock.
class TerminalLock {
 public:
  TerminalLock() {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int number : stop_signals) sigaddset(&blocked, number);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_mask_);
    while (terminal.is_locked.test_and_set()) usleep(1000);
  }
  ~TerminalLock() {
    terminal.is_locked.clear();
    pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
  }

 private:
  sigset_t previous_mask_{};
};

void put(std::string_view text) {
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
}

void release_row() {
  if (std::exchange(terminal.reserved_row, 0) != 0) put(terminal.release_sequence);
}

// The lock is held during the stop, so that no other thread reserves the row again just before it.
void release_row_and_stop(int number) {
  const int saved_errno = errno;
  const TerminalLock lock;
  release_row();
  std::signal(number, SIG_DFL);
  raise(number);
  sigset_t pending;
  sigemptyset(&pending);
  sigaddset(&pending, number);
  pthread_sigmask(SIG_UNBLOCK, &pending, nullptr);  // The process stops here, until SIGCONT.
  pthread_sigmask(SIG_BLOCK, &pending, nullptr);
  std::signal(number, release_row_and_stop);
  errno = saved_errno;
}

void replace_stop_handlers(sighandler_t expected, sighandler_t replacement) {
  for (const int number : stop_signals) {
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    if (current.sa_handler == expected) std::signal(number, replacement);
  }
}

}  // namespace

BottomRow::BottomRow() {
  const TerminalLock lock;
  replace_stop_handlers(SIG_DFL, release_row_and_stop);
}

BottomRow::~BottomRow() {
  const TerminalLock lock;
  release_row();
  replace_stop_handlers(release_row_and_stop, SIG_DFL);
}

void BottomRow::show(unsigned row, std::string_view text) {
  const TerminalLock lock;
  if (row != terminal.reserved_row) {
    release_row();
    // Moving down and up again scrolls the screen if the cursor is in the last row.
    put(fmt::format("\033D\033M{}\033[1;{}r{}", save_cursor, row - 1, restore_cursor));
    terminal.reserved_row = row;
    terminal.release_sequence =
        fmt::format("{}\033[r\033[{}H{}{}", save_cursor, row, erase_line, restore_cursor);
  }
  put(fmt::format("{}\033[{}H{}{}{}", save_cursor, row, erase_line, text, restore_cursor));
}

}  // namespace profgrind
