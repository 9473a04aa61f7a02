#include "pgcollect/collect.h"

#include <algorithm>

#include "base/text.h"
#include "capture/procfs/running_process.h"
#include "pgcollect/session.h"

namespace profgrind {
namespace {

int record_command(const CollectOptions& options, Signals& signals, const Job& job, OutputFile& output,
                   const Console& console) {
  Command command(options.command, signals);
  try {
    Session session(options, {command.pid()}, signals, job, console);
    command.start();
    session.record(output, &command);
  } catch (const CannotRun& error) {
    console.warn(error.what());
    return error.status;
  } catch (const Error& error) {
    // Said here, since the command may go on for long.
    console.warn(error.what());
    return pgcollect_program().failure_status;
  }
  return command.wait();
}

void mention_children(const std::vector<uint32_t>& pids, const Job& job, const Console& console) {
  std::vector<std::string> left_out;
  for (const uint32_t pid : pids) {
    for (const uint32_t child : children_of(pid)) {
      if (std::ranges::count(pids, child) == 0 && child != job.pid()) {
        left_out.push_back(std::to_string(child));
      }
    }
  }
  if (!left_out.empty()) {
    console.note("children that exist already are left out; to include them, add -p " + join(left_out, ","));
  }
}

int record_processes(const CollectOptions& options, Signals& signals, const Job& job, OutputFile& output,
                     const Console& console) {
  std::vector<uint32_t> pids;
  for (const uint32_t id : options.pids) {
    if (const uint32_t pid = process_of(id); std::ranges::count(pids, pid) == 0) pids.push_back(pid);
  }
  Session session(options, pids, signals, job, console);
  mention_children(pids, job, console);
  session.record(output, nullptr);
  return 0;
}

}  // namespace

int collect(const CollectOptions& options, const Console& console) {
  OutputFile output(options.output);
  Signals signals(options.paused);
  const Job job(signals);
  return (options.pids.empty() ? record_command : record_processes)(options, signals, job, output, console);
}

}  // namespace profgrind
