#include "pgcollect/collect.h"

#include <algorithm>

#include "capture/procfs/live_process.h"
#include "capture/procfs/running_process.h"
#include "pgcollect/session.h"

namespace profgrind {
namespace {

int record_command(const CollectOptions& options, Signals& signals, const Job& job, OutputFile& output,
                   const Console& console) {
  Command command(options.command, signals);
  try {
    Session(options, {command.pid()}, &command, signals, job, console).record(output);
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

int record_processes(const CollectOptions& options, Signals& signals, const Job& job, OutputFile& output,
                     const Console& console) {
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
  Session(options, pids, nullptr, signals, job, console).record(output);
  return 0;
}

}  // namespace

int collect(const CollectOptions& options, const Console& console) {
  OutputFile output(options.output);
  Signals signals(options.paused);
  const Job job(signals, pgcollect_program().failure_status);
  return (options.pids.empty() ? record_command : record_processes)(options, signals, job, output, console);
}

}  // namespace profgrind
