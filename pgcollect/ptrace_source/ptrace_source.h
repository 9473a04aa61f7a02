// The sample source that needs no perf events. A timer in each thread raises a signal, the thread stops for
// its tracer, and the tracer copies its registers and stack. The stack can be of any depth.
#pragma once

#include <future>
#include <thread>

#include "capture/sample_source.h"
#include "pgcollect/ptrace_source/tracer.h"
#include "pgcollect/ptrace_source/wait_poller.h"
#include "pgcollect/settings/options.h"
#include "pgcollect/target/command.h"

namespace profgrind {

class PtraceSource final : public SampleSource {
 public:
  // `command` has yet to exec, or is null if `pids` are running processes. Throws Error, with advice for the
  // user, if the kernel refuses.
  PtraceSource(const CollectOptions& options, const std::vector<uint32_t>& pids, Command* command);
  ~PtraceSource() override { stop(); }

  void describe(RecordingInfo& info) const override;
  void set_sampling(bool is_on) override { tracer_.set_sampling(is_on); }
  bool wait(int descriptor, uint64_t timeout) override;
  void read(RecordBatch& batch) override;
  Outcome finish(RecordBatch& batch) override;

 private:
  void stop();
  bool has_command_stopped();

  const CollectOptions& options_;
  const Command* command_;
  uint64_t start_time_;
  SamplingRates rates_;
  TracedProcesses traced_;
  Tracer tracer_;
  std::optional<WaitPoller> poller_;
  std::future<void> tracing_;
  std::thread thread_;
};

}  // namespace profgrind
