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

enum class KernelTime {
  left_out,
  included,     // under its calling stacks where the kernel permits that, and otherwise as one amount
  with_stacks,  // with the kernel's functions where permitted; fails without the calling stacks
};

struct CollectOptions {
  std::string output = "profile.pgdata";
  std::optional<Sampler> sampler;  // none to choose by what the kernel allows
  uint64_t frequency = 997;        // a prime, to avoid lockstep with periodic work
  bool has_chosen_frequency = false;
  std::vector<EventCode> events;  // none for the default
  KernelTime kernel = KernelTime::included;
  bool off_cpu = false;
  uint64_t delay = 0;  // nanoseconds
  std::optional<uint64_t> duration;
  bool paused = false;
  UnwindMethod unwind = UnwindMethod::dwarf;
  std::optional<uint32_t> stack_size;
  std::vector<uint32_t> pids;
  bool includes_children = true;  // also attach to the children that already exist
  std::optional<std::string> control_group;
  bool records_machine = false;
  std::vector<std::string> command;

  // When a group is recorded, events are per CPU and not per thread, and a command only sets the duration.
  bool records_group() const { return control_group || records_machine; }
  bool records_command() const { return pids.empty() && !records_group(); }
  bool samples_only_cpu_time() const {
    return events.empty() || (events.size() == 1 && events.front().is_clock());
  }
};

Program pgcollect_program();
CollectOptions parse_collect_options(const Arguments& arguments);

}  // namespace profgrind
