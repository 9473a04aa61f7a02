// Shows progress on a terminal, once the work has taken more than a second. Thread-safe.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "cli/status_line.h"

namespace profgrind {

class Progress {
 public:
  Progress(std::string_view program, bool is_wanted) : program_(program), line_(is_wanted, false) {}
  ~Progress() { finish(); }

  void begin(std::string step);
  // Shows a percentage, or `done` as a number of bytes if `total` is 0.
  void advance(uint64_t done, uint64_t total);
  // Clears the progress line, and writes the text to standard error.
  void print(const std::string& text);
  // Removes the progress line permanently. Call this before writing to standard output.
  void finish();

 private:
  void tick();

  std::string_view program_;
  StatusLine line_;
  std::mutex mutex_;
  std::condition_variable finished_;
  bool is_finished_ = false;
  std::thread ticker_;
  std::string step_;
  std::string amount_;
};

}  // namespace profgrind
