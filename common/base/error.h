// The project's exceptions. Their text is shown to the user as a one-line message.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace profgrind {

class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Reports a wrong command line. The program exits with status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

inline std::string system_message(int error_number = errno) {
  return std::generic_category().message(error_number);
}

}  // namespace profgrind
