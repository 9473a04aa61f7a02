// Runs a program one instruction at a time, and holds the unwinder, at each one, to the calls that were
// really made. Sampling would hardly ever land on some of these instructions.
#pragma once

#include <map>
#include <string>

#include "tests/support/tracee.h"

namespace profgrind::testing {

struct Stepping {
  size_t steps = 0;
  size_t restored = 0;  // frames of tail calls, over all steps
  // By file and offset: how often a caller was wrong, and how often the stack did not reach its entry point.
  std::map<std::string, size_t> wrong;
  std::map<std::string, size_t> truncated;
};

Stepping step_through(Tracee& tracee, size_t most_steps);

}  // namespace profgrind::testing
