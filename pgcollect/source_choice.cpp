#include "pgcollect/source_choice.h"

#include "pgcollect/perf_source/perf_source.h"
#include "pgcollect/perf_source/refusal.h"
#include "pgcollect/ptrace_source/ptrace_source.h"

namespace profgrind {

std::unique_ptr<SampleSource> open_source(const CollectOptions& options, const Targets& targets,
                                          bool samples_from_start, const Console& console) {
  if (options.sampler == Sampler::ptrace) {
    return std::make_unique<PtraceSource>(options, targets.pids, targets.command);
  }
  std::string refusal;
  try {
    return std::make_unique<PerfSource>(options, targets, samples_from_start);
  } catch (const PerfEventsDenied& error) {
    if (options.sampler || !options.samples_only_cpu_time() || targets.group != nullptr) throw;
    refusal = error.what();
  }
  try {
    auto source = std::make_unique<PtraceSource>(options, targets.pids, targets.command);
    RecordingInfo info;
    source->describe(info);
    console.note(fmt::format("sampling with ptrace at {} Hz, since {}", info.frequency,
                             std::string_view(refusal).substr(0, refusal.find_first_of(":;"))));
    return source;
  } catch (const Error& error) {
    throw Error("{}. The other sampler fails too: {}", refusal, error.what());
  }
}

}  // namespace profgrind
