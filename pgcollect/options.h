// pgcollect's command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "perf/event_names.h"

namespace profgrind {

inline constexpr uint32_t largest_stack_window = 65'528;

struct CollectOptions {
  enum class Unwind { dwarf, fp };

  std::string output;
  uint64_t frequency = 1000;
  std::vector<EventCode> events;  // none for the default
  bool kernel = false;
  bool off_cpu = false;
  uint64_t delay = 0;  // nanoseconds
  std::optional<uint64_t> duration;
  bool paused = false;
  Unwind unwind = Unwind::dwarf;
  std::optional<uint32_t> stack_size;
  std::vector<uint32_t> pids;
  std::vector<std::string> command;
};

Program pgcollect_program();
CollectOptions parse_collect_options(const Arguments& arguments);

}  // namespace profgrind
