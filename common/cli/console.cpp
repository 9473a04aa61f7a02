#include "cli/console.h"

#include <fmt/core.h>

#include "base/text.h"

namespace profgrind {

void Console::note(std::string_view message) const {
  if (!quiet_) warn(message);
}

void Console::warn(std::string_view message) const {
  progress_->print(fmt::format("{}: {}\n", program_, printable(message)));
}

}  // namespace profgrind
