#include "pgcollect/settings/options.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace profgrind {
namespace {

std::vector<uint32_t> parse_pids(const std::vector<std::string>& lists) {
  std::vector<uint32_t> pids;
  for (const std::string& list : lists) {
    // Blanks separate too, as in the output of pidof and pgrep.
    const size_t count_before = pids.size();
    for (std::string_view rest = list; !rest.empty();) {
      for (std::string_view words = trim(take_until(rest, ',')); !words.empty();) {
        const std::optional<uint64_t> pid = parse_number(take_word(words));
        if (!pid || *pid == 0 || *pid > INT32_MAX) {
          throw UsageError("--pid takes process ids, not '{}'", list);
        }
        pids.push_back(static_cast<uint32_t>(*pid));
      }
    }
    if (pids.size() == count_before) throw UsageError("--pid takes process ids, but the list is empty");
  }
  return pids;
}

std::vector<EventCode> parse_events(const Arguments& arguments) {
  std::vector<std::string> lists = arguments.all("event");
  if (arguments.has("software")) lists.insert(lists.begin(), "cpu-clock");
  std::vector<EventCode> events;
  for (const std::string& list : lists) {
    std::string_view rest = list;
    do {
      std::string_view name = trim(take_until(rest, ','));
      if (name.ends_with(":u")) name.remove_suffix(2);
      const std::optional<EventCode> code = find_event(name);
      if (!code) {
        throw UsageError("--event takes {}, or a cache event such as LLC-load-misses, not '{}'",
                         join(common_event_names(), ", "), name);
      }
      if (std::ranges::count(events, *code) == 0) events.push_back(*code);
    } while (!rest.empty());
  }
  return events;
}

}  // namespace

Program pgcollect_program() {
  return {
      .name = "pgcollect",
      .usage =
          "Usage: pgcollect FILE [options] [--] COMMAND [ARG...]\n"
          "       pgcollect FILE [options] -p PID[,PID...]\n"
          "Records the call stacks of a program, with its threads and children, into FILE.\n",
      .options =
          {
              {"frequency,F", "HZ",
               "samples per second of CPU time (default 997); also sets the periods of other events"},
              {"software,s", nullptr, "sample cpu-clock, which is the default"},
              {"event,e", "NAME", "sample cycles, instructions, cache-misses, page-faults...; repeatable"},
              {"kernel", nullptr, "insist on the calling stacks of time in the kernel"},
              {"no-kernel", nullptr, "user time only; by default, time in the kernel is included"},
              {"off-cpu", nullptr, "also record where threads wait; implies --kernel"},
              {"delay", "SECONDS", "start sampling after this time"},
              {"duration", "SECONDS", "finish the file after sampling for this long"},
              {"paused", nullptr, "start paused; each SIGUSR1 to pgcollect resumes or pauses"},
              {"pid,p", "PID[,PID...]", "attach to running processes, until they end or Ctrl-C"},
              {"unwind", "dwarf|fp", "unwind by .eh_frame (default), or by frame pointers"},
              {"stack-size", "BYTES", "stack to copy with each sample (default: up to 65528; 512 with fp)"},
          },
      .examples =
          "  pgcollect out.pgdata -- ./program input\n"
          "  pgcollect out.pgdata -p 1234 --duration 10\n"
          "  sudo pgcollect out.pgdata --off-cpu -- ./program\n",
      .exit_status = "the command's; 125 if pgcollect fails, 126 or 127 as in a shell, 2 on wrong usage.",
      .command_operand = 1,
      .failure_status = 125,
  };
}

CollectOptions parse_collect_options(const Arguments& arguments) {
  CollectOptions options;
  options.frequency = arguments.number("frequency", 1, 1'000'000).value_or(options.frequency);
  options.has_chosen_frequency = arguments.has("frequency");
  options.events = parse_events(arguments);
  options.off_cpu = arguments.has("off-cpu");
  if (options.off_cpu || arguments.has("kernel")) options.kernel = KernelTime::with_stacks;
  if (arguments.has("no-kernel")) {
    if (options.kernel == KernelTime::with_stacks)
      throw UsageError("--no-kernel excludes --kernel and --off-cpu");
    options.kernel = KernelTime::left_out;
  }
  options.delay = arguments.seconds("delay").value_or(0);
  options.duration = arguments.seconds("duration");
  if (options.duration == 0) throw UsageError("--duration must be more than 0");
  options.paused = arguments.has("paused");
  options.unwind = arguments
                       .choice<UnwindMethod>(
                           "unwind", {{"dwarf", UnwindMethod::dwarf}, {"fp", UnwindMethod::frame_pointers}})
                       .value_or(options.unwind);
  if (const std::optional<uint64_t> size = arguments.number("stack-size", 8, 65'536)) {
    options.stack_size = std::min(static_cast<uint32_t>(*size + 7) / 8 * 8, largest_stack_window);
  }
  options.pids = parse_pids(arguments.all("pid"));

  const std::vector<std::string>& operands = arguments.operands();
  if (operands.empty()) throw UsageError("name the file to write, and a command or -p PID");
  options.output = operands.front();
  options.command.assign(operands.begin() + 1, operands.end());
  if (options.output == "-") throw UsageError("FILE cannot be '-': standard output belongs to the program");
  if (options.command.empty() && options.pids.empty()) {
    throw UsageError("name a command or -p PID to record into '{}'", options.output);
  }
  if (!options.command.empty() && !options.pids.empty()) {
    throw UsageError("give a command or -p PID, not both");
  }
  return options;
}

}  // namespace profgrind
