#include "pgcollect/collect.h"

#include <unistd.h>

#include <algorithm>
#include <functional>

#include "base/clock.h"
#include "base/text.h"
#include "pgcollect/command.h"
#include "pgcollect/recorder.h"
#include "pgcollect/ring_reader.h"
#include "pgcollect/running_process.h"
#include "pgcollect/summary.h"

namespace profgrind {
namespace {

struct Collection {
  const CollectOptions& options;
  const Console& console;
  OutputFile output{options.output};
  Signals signals = {};
  Profile profile = {};

  void describe(const EventSet& events, std::vector<std::string> command, uint32_t pid) {
    profile.set_recorded_event(events.event().value);
    profile.recording = {.command = std::move(command),
                         .pid = pid,
                         .event = events.event().name,
                         .frequency = events.frequency(),
                         .unwind = options.unwind == CollectOptions::Unwind::fp ? "fp" : "dwarf",
                         .stack_window = events.stack_window(),
                         .start_time = now(CLOCK_REALTIME)};
  }

  // `is_over` is told whether a signal has come.
  void record(RingReader& reader, uint64_t start_time, const std::function<bool(bool)>& is_over) {
    Recorder recorder(profile, output, start_time);
    prefer_prompt_wakeups();
    do {
      recorder.push(reader.read());
    } while (!is_over(reader.wait(signals.descriptor())) && !recorder.has_failed());
    recorder.push(reader.read_last());
    const SampleCounts counts = recorder.finish();
    print_summary(profile, counts, output, console);
  }
};

int record_command(Collection& collection) {
  Command command(collection.options.command, collection.signals);
  try {
    EventSet events(collection.options, {command.pid()}, collection.console);
    collection.describe(events, collection.options.command, command.pid());
    const uint64_t start_time = now();
    RingReader reader(events, start_time);
    command.start();
    collection.record(reader, start_time,
                      [&](bool signalled) { return signalled && command.handle_signals(); });
    return command.wait();
  } catch (const CannotRun& error) {
    collection.console.warn(error.what());
    return error.status;
  } catch (const Error& error) {
    // Said here, since the command may go on for long.
    collection.console.warn(error.what());
    return pgcollect_program().failure_status;
  }
}

void mention_children(const std::vector<uint32_t>& pids, const Console& console) {
  std::vector<std::string> left_out;
  for (const uint32_t pid : pids) {
    for (const uint32_t child : children_of(pid)) {
      if (std::ranges::count(pids, child) == 0 && child != static_cast<uint32_t>(getpid())) {
        left_out.push_back(std::to_string(child));
      }
    }
  }
  if (!left_out.empty()) {
    console.note("children that exist already are left out; to include them, add -p " + join(left_out, ","));
  }
}

int record_processes(Collection& collection) {
  std::vector<uint32_t> pids;
  for (const uint32_t id : collection.options.pids) {
    if (const uint32_t pid = process_of(id); std::ranges::count(pids, pid) == 0) pids.push_back(pid);
  }
  mention_children(pids, collection.console);
  const uint64_t start_time = now();
  EventSet events(collection.options, pids, collection.console);
  collection.describe(events, command_of(pids.front()), pids.front());
  RingReader reader(events, start_time);
  for (const uint32_t pid : pids) reader.add(describe_process(pid, start_time));
  events.start_sampling();
  collection.console.note("recording; Ctrl-C stops");
  collection.record(reader, start_time, [&](bool signalled) { return signalled || reader.all_ended(); });
  return 0;
}

}  // namespace

int collect(const CollectOptions& options, const Console& console) {
  Collection collection{options, console};
  return options.pids.empty() ? record_command(collection) : record_processes(collection);
}

}  // namespace profgrind
