#include "pgcollect/collect.h"

#include <algorithm>

#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"
#include "pgcollect/session.h"

namespace profgrind {
namespace {

int record_command(const CollectOptions& options, const ProcessGroup* group, Signals& signals, const Job& job,
                   OutputFile& output, const Console& console) {
  Command command(options.command, signals);
  try {
    Targets targets{.command = &command, .group = group};
    if (group == nullptr) targets.pids = {command.pid()};
    Session(options, targets, signals, job, console).record(output);
  } catch (const CannotRun& error) {
    console.warn(error.what());
    return error.status;
  } catch (const Error& error) {
    // The error is printed now, since the command may run on for a long time.
    console.warn(error.what());
    return pgcollect_program().failure_status;
  }
  return command.wait();
}

std::vector<uint32_t> processes_to_attach(const CollectOptions& options, const Job& job) {
  std::vector<uint32_t> pids;
  for (const uint32_t id : options.pids) {
    if (const uint32_t pid = process_of(id); std::ranges::count(pids, pid) == 0) pids.push_back(pid);
  }
  for (size_t i = 0; i < pids.size() && options.includes_children; ++i) {
    for (const uint32_t child : children_of(pids[i])) {
      // The collector may be a descendant itself, and a descendant may be another user's.
      const bool is_wanted = child != job.pid() && std::ranges::count(pids, child) == 0 && !is_exiting(child);
      if (is_wanted && may_inspect(child)) pids.push_back(child);
    }
  }
  return pids;
}

}  // namespace

int collect(const CollectOptions& options, const Console& console) {
  std::optional<ProcessGroup> group;
  if (options.control_group) group.emplace(*options.control_group);
  if (options.records_machine) group.emplace();
  const ProcessGroup* recorded_group = group ? &*group : nullptr;
  OutputFile output(options.output);
  Signals signals(options.paused);
  const Job job(signals, pgcollect_program().failure_status);
  if (!options.command.empty()) return record_command(options, recorded_group, signals, job, output, console);
  Session(options, {processes_to_attach(options, job), nullptr, recorded_group}, signals, job, console)
      .record(output);
  return 0;
}

}  // namespace profgrind
