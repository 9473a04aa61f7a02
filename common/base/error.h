// The exceptions of the project. Their text is the one line that a user reads.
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

// A wrong command line: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

inline std::string system_message(int error_number = errno) {
  return std::generic_category().message(error_number);
}

}  // namespace profgrind
