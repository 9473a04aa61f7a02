#include "cli/console.h"

#include <fmt/core.h>

#include "base/text.h"

namespace profgrind {

void Console::note(std::string_view message) const {
  if (!quiet_) print(message);
}

void Console::warn(std::string_view message) const {
  print(message);
  const std::scoped_lock lock(log_->mutex);
  log_->messages.emplace(message);
}

std::set<std::string> Console::warnings() const {
  const std::scoped_lock lock(log_->mutex);
  return log_->messages;
}

void Console::print(std::string_view message) const {
  progress_->print(fmt::format("{}: {}\n", program_, printable(message)));
}

}  // namespace profgrind
