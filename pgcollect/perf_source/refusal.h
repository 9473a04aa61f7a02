// Says why the kernel refused a perf event, and how to get permission.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.h"

namespace profgrind {

// The kernel offers no perf events of the kind that is needed, so another sampler may be tried.
class PerfEventsDenied : public Error {
 public:
  using Error::Error;
};

struct Refusal {
  int error_number = 0;
  int paranoid_level = 2;
  bool has_seccomp_filter = false;

  // What the refused event asked for in addition to a basic event:
  std::optional<uint32_t> attached_pid = std::nullopt;
  std::string kernel_option = {};  // the option that required sampling kernel mode
  std::string counter = {};        // a hardware event
  std::string group_option = {};   // the option that required per-CPU events

  static Refusal on_this_machine(int error_number);
  std::string explain() const;
  // Throws Error or PerfEventsDenied.
  [[noreturn]] void raise() const;
};

}  // namespace profgrind
