// Prints messages on standard error. Each message is one line, written in one call, so this is thread-safe.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "cli/progress.h"

namespace profgrind {

class Console {
 public:
  explicit Console(std::string_view program, bool quiet = false)
      : program_(program), quiet_(quiet), progress_(std::make_shared<Progress>(program, !quiet)) {}

  Progress& progress() const { return *progress_; }
  bool is_quiet() const { return quiet_; }
  // Summaries and progress, which -q hides.
  void note(std::string_view message) const;
  // Failures and missing data, which are always shown.
  void warn(std::string_view message) const;
  // The warnings that this console and its copies have printed, so that a report file can repeat them.
  std::set<std::string> warnings() const;

 private:
  struct WarningLog {
    std::mutex mutex;
    std::set<std::string> messages;
  };

  void print(std::string_view message) const;

  std::string_view program_;
  bool quiet_;
  std::shared_ptr<Progress> progress_;
  std::shared_ptr<WarningLog> log_ = std::make_shared<WarningLog>();
};

}  // namespace profgrind
