// Makes recordings of chosen addresses by feeding records to the assembler: no perf events, no chance.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "capture/records.h"
#include "model/profile.h"
#include "pgconvert/analysis/report.h"
#include "pgconvert/symbolize/settings.h"

namespace profgrind::testing {

Profile empty_recording();

// Maps the binary's first code segment with this bias.
MappingRecord mapping_of(const std::string& binary, uint64_t bias);
// `stack` is also where the frame pointer points.
SampleRecord sample_at(uint64_t address, uint64_t stack = 0);

// One sample at each address, in order. The stacks are `[truncated]` and that address.
Profile sample_addresses(const std::string& binary, std::span<const ElfAddress> addresses);

std::string to_pgdata(Profile profile);

void symbolize_quietly(Profile& profile, const SymbolizeSettings& settings = {});
// Symbolizes the profile, which must outlive the report.
Report report_of(Profile& profile, size_t value = 0, Detail detail = Detail::source);

}  // namespace profgrind::testing
