// The processes that a recording samples.
#pragma once

#include <vector>

#include "pgcollect/target/command.h"
#include "pgcollect/target/process_group.h"

namespace profgrind {

struct Targets {
  std::vector<uint32_t> pids = {};  // the command or the running processes; none for a group
  Command* command = nullptr;       // not yet exec'd; with a group, it only sets the duration
  const ProcessGroup* group = nullptr;
};

}  // namespace profgrind
