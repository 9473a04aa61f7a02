// What a recording follows.
#pragma once

#include <vector>

#include "pgcollect/target/command.h"
#include "pgcollect/target/process_group.h"

namespace profgrind {

struct Targets {
  std::vector<uint32_t> pids = {};  // the command or the running processes; none for a group
  Command* command = nullptr;       // it has yet to exec. Beside a group, it only sets the duration.
  const ProcessGroup* group = nullptr;
};

}  // namespace profgrind
