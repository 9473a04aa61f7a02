#include "pgcollect/settings/options.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace profgrind {
namespace {

std::vector<uint32_t> parse_pids(const std::vector<std::string>& lists) {
  std::vector<uint32_t> pids;
  for (const std::string& list : lists) {
    // Blanks are separators too, as in the output of pidof and pgrep.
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

bool names_program(const std::string& word) {
  const auto is_runnable = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
  };
  // On some file systems, every file looks executable.
  if (word.ends_with(".pgdata")) return false;
  if (word.find('/') != std::string::npos) return is_runnable(word);
  const char* search_path = std::getenv("PATH");
  for (std::string_view rest = search_path != nullptr ? search_path : "/bin:/usr/bin"; !rest.empty();) {
    if (is_runnable(std::filesystem::path(take_until(rest, ':')) / word)) return true;
  }
  return false;
}

// Whether the first operand is the command, and not FILE.
bool starts_with_command(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  if (arguments.has("output") || arguments.operands_follow_separator()) return true;
  return !operands.empty() && !arguments.has("pid") && (operands.size() == 1 || operands[1] != "--") &&
         names_program(operands[0]);
}

}  // namespace

Program pgcollect_program() {
  return {
      .name = "pgcollect",
      .usage =
          "Usage: pgcollect [FILE] [options] [--] COMMAND [ARG...]\n"
          "       pgcollect [FILE] [options] -p PID[,PID...]\n"
          "       pgcollect [FILE] [options] {--cgroup PATH | -a} [-- COMMAND [ARG...]]\n"
          "Records the call stacks of a program, with its threads and children, into FILE.\n"
          "A first word that names a program is the command, unless '--' follows it.\n",
      .options =
          {
              {"output,o", "FILE", "the file to write (default profile.pgdata)"},
              {"frequency,F", "HZ",
               "samples per second of CPU time (default 997); also sets the periods of other events"},
              {"software,s", nullptr, "sample cpu-clock, which is the default"},
              {"event,e", "NAME", "sample cycles, instructions, cache-misses, page-faults...; repeatable"},
              {"kernel", nullptr, "time in the kernel by calling stack, and as root also by kernel function"},
              {"no-kernel", nullptr, "user time only; by default, time in the kernel is included"},
              {"off-cpu", nullptr, "also record where threads wait; implies --kernel"},
              {"delay", "SECONDS", "start sampling after this time"},
              {"duration", "SECONDS", "finish the file after sampling for this long"},
              {"paused", nullptr, "start paused; each SIGUSR1 to pgcollect resumes or pauses"},
              {"pid,p", "PID[,PID...]", "attach to running processes, until they end or Ctrl-C"},
              {"no-children", nullptr, "with -p: leave out the descendants that exist already"},
              {"cgroup", "PATH", "record a control group until Ctrl-C, or for as long as COMMAND runs"},
              {"all,a", nullptr, "the same for the whole machine"},
              {"sampler", "auto|perf|ptrace", "default: perf events where they are allowed, else ptrace"},
              {"unwind", "dwarf|fp", "unwind by .eh_frame (default), or by frame pointers"},
              {"stack-size", "BYTES", "stack to copy with each sample (default: up to 65528; 512 with fp)"},
          },
      .examples =
          "  pgcollect ./program input\n"
          "  pgcollect -o server.pgdata -p 1234 --duration 10\n"
          "  pgcollect --off-cpu make -j8\n",
      .exit_status = "the command's; 125 if pgcollect fails, 126 or 127 as in a shell, 2 on wrong usage.",
      .command_operand = 1,
      .failure_status = 125,
      .starts_with_command = starts_with_command,
      .foreign_options = {{"-g", "call stacks are always recorded; leave -g out"},
                          {"--call-graph",
                           "call stacks are always recorded; leave it out, or use --unwind fp"}},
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
    if (options.kernel == KernelTime::with_stacks) {
      throw UsageError("--no-kernel excludes --kernel and --off-cpu");
    }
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

  options.includes_children = !arguments.has("no-children");
  options.sampler = arguments
                        .choice<std::optional<Sampler>>("sampler", {{"auto", std::nullopt},
                                                                    {"perf", Sampler::perf_events},
                                                                    {"ptrace", Sampler::ptrace}})
                        .value_or(std::nullopt);
  if (options.sampler == Sampler::ptrace && !options.samples_only_cpu_time()) {
    throw UsageError("--sampler ptrace samples only CPU time; leave -e out");
  }

  options.control_group = arguments.last("cgroup");
  options.records_machine = arguments.has("all");
  if (arguments.has("pid") + arguments.has("cgroup") + arguments.has("all") > 1) {
    throw UsageError("give only one of -p, --cgroup and -a");
  }
  if (options.sampler == Sampler::ptrace && options.records_group()) {
    throw UsageError("--cgroup and -a need perf events; leave --sampler ptrace out");
  }

  options.command = arguments.operands();
  if (!options.command.empty() && !arguments.starts_with_command()) {
    if (arguments.has("output")) throw UsageError("give FILE or -o, not both");
    options.output = options.command.front();
    options.command.erase(options.command.begin());
    if (options.output == "record") {
      throw UsageError("there is no subcommand 'record'; type 'pgcollect COMMAND'");
    }
  }
  options.output = arguments.last("output").value_or(options.output);
  if (options.output == "-") throw UsageError("FILE cannot be '-': standard output belongs to the program");
  if (options.command.empty() && options.records_command()) {
    if (arguments.operands().empty()) throw UsageError("name a command, or -p PID");
    throw UsageError("'{}' is no program that can be run; to record into it, add a command or -p PID",
                     options.output);
  }
  if (!options.command.empty() && !options.pids.empty()) {
    throw UsageError("give a command or -p PID, not both");
  }
  return options;
}

}  // namespace profgrind
