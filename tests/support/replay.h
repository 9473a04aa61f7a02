// Makes recordings of chosen addresses by feeding records to the pipeline. It needs no perf events, and
// nothing is left to chance.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "capture/record_pipeline.h"
#include "model/profile.h"
#include "pgconvert/analysis/report.h"
#include "pgconvert/symbolize/settings.h"

namespace profgrind::testing {

// A recording of cpu-clock that keeps its samples.
struct Replay : SampleSink {
  Replay();
  void add(const Sample& sample) override { samples.push_back(sample); }
  // Feeds the records through a pipeline, to the end.
  void play(const std::vector<Record>& records, Origin origin = Origin::elsewhere, uint64_t start_time = 0);

  Profile to_profile() const;
  std::string to_pgdata() const;

  Recording recording;
  std::vector<Sample> samples;
};

// Maps the binary's first code segment with this bias.
MappingRecord mapping_of(const std::string& binary, uint64_t bias);
// `stack` is also where the frame pointer points.
SampleRecord sample_at(uint64_t address, uint64_t stack = 0);

// One sample at each address, in order. The stacks are `[truncated]` and that address.
Replay sample_addresses(const std::string& binary, std::span<const ElfAddress> addresses);

void symbolize_quietly(Profile& profile, const SymbolizeSettings& settings = {});
// Symbolizes the profile, which must outlive the report.
Report report_of(Profile& profile, size_t value = 0, Detail detail = Detail::source);

}  // namespace profgrind::testing
