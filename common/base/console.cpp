#include "base/console.h"

#include <fmt/core.h>

#include <cstdio>

#include "base/text.h"

namespace profgrind {

void Console::note(std::string_view message) const {
  if (!quiet_) warn(message);
}

void Console::warn(std::string_view message) const {
  std::fputs(fmt::format("{}: {}\n", program_, printable(message)).c_str(), stderr);
}

}  // namespace profgrind
