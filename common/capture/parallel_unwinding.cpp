#include "capture/parallel_unwinding.h"

#include <atomic>

#include "base/parallel.h"

namespace profgrind {
namespace {

class CachedCode final : public ProcessCode {
 public:
  CachedCode(const LiveProcess& process, const ModuleCatalog& modules)
      : process_(process), modules_(modules) {
    is_read_only = true;
  }

  std::optional<Place> find(RuntimeAddress address) override {
    if (last_ == nullptr || !last_->contains(address)) last_ = process_.address_space.find(address);
    if (last_ == nullptr) return std::nullopt;
    RuleCache* rules = modules_.loaded_rules(last_->module);
    lacked_rules |= rules == nullptr;
    return Place{rules, last_->offset_of(address)};
  }
  CodeSource live_code() override {
    lacked_rules = true;
    return [](uint64_t, size_t) { return std::string(); };
  }
  const ReturnPaths& live_return_paths(RuntimeAddress, bool, const Architecture&) override {
    lacked_rules = true;
    return no_paths_;
  }

 private:
  const LiveProcess& process_;
  const ModuleCatalog& modules_;
  const Mapping* last_ = nullptr;
  ReturnPaths no_paths_;
};

void run_job(UnwindJob& job, const ModuleCatalog& modules, const RecordingInfo& info) {
  job.unwound.reset();
  if (job.sample == nullptr) return;
  CachedCode code(*job.process, modules);
  const Unwound unwound = unwind(thread_state_of(*job.sample, info), code, job.frames);
  if (code.lacked_rules) return;
  // A module's Site objects may have been freed by the time the frames are used.
  for (UnwoundFrame& frame : job.frames) frame.site = nullptr;
  job.unwound = unwound;
  job.layout = job.process->layout;
}

}  // namespace

ThreadState thread_state_of(const SampleRecord& sample, const RecordingInfo& info) {
  return {*sample.architecture,      sample.registers, sample.stack,
          sample.stack_fills_window, sample.callchain, info.unwind == UnwindMethod::frame_pointers};
}

void unwind_in_parallel(std::span<UnwindJob> jobs, const ModuleCatalog& modules, const RecordingInfo& info,
                        unsigned thread_count) {
  constexpr size_t jobs_at_once = 16;
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t first = 0; (first = next.fetch_add(jobs_at_once)) < jobs.size();) {
      for (UnwindJob& job : jobs.subspan(first, std::min(jobs_at_once, jobs.size() - first))) {
        run_job(job, modules, info);
      }
    }
  };
  run_on_threads(thread_count, work);
}

}  // namespace profgrind
