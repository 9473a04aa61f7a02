// Says why the kernel refused a perf event, and how to get permission.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace profgrind {

struct Refusal {
  int error_number = 0;
  int paranoid_level = 2;
  bool has_seccomp_filter = false;

  // What the refused event asked for, beyond one that was granted:
  std::optional<uint32_t> attached_pid = std::nullopt;
  std::string kernel_option = {};  // the option that made it sample kernel mode
  std::string counter = {};        // a hardware event

  static Refusal on_this_machine(int error_number);
  std::string explain() const;
};

}  // namespace profgrind
