#include "tests/support/replay.h"

#include "base/error.h"
#include "formats/pgdata/pgdata_writer.h"
#include "model/sample_aggregator.h"
#include "pgconvert/symbolize/symbolize.h"
#include "pgconvert/transform/comparison.h"

namespace profgrind::testing {

Replay::Replay() {
  recording.info = {.command = {"replay"},
                    .pid = 1,
                    .events = {{"cpu-clock", value_type_of(ValueRole::cpu_time)}},
                    .frequency = 1000,
                    .unwind = UnwindMethod::dwarf,
                    .includes_kernel = true,
                    .has_kernel_stacks = true};
}

void Replay::play(const std::vector<Record>& records, Origin origin, uint64_t start_time) {
  RecordPipeline pipeline(recording, *this, start_time, origin);
  for (const Record& record : records) pipeline.add(record);
  pipeline.finish();
}

Profile Replay::to_profile() const {
  Recording copy = recording;
  SampleAggregator sums(copy);
  for (const Sample& sample : samples) sums.add(sample);
  return sums.finish();
}

std::string Replay::to_pgdata() const {
  Recording copy = recording;
  PgdataWriter writer(copy);
  for (const Sample& sample : samples) writer.add(sample);
  return writer.take_last_chunk();
}

MappingRecord mapping_of(const std::string& binary, uint64_t bias) {
  MappingRecord mapping;
  mapping.path = binary;
  mapping.file = ElfFile::open(binary, ElfFile::Access::copied);
  if (!mapping.file) throw Error("{} is no ELF file", binary);
  const Segment& code = mapping.file->code_segments().at(0);
  mapping.start = {code.address.value + bias};
  mapping.size = code.size;
  mapping.offset = code.offset;
  return mapping;
}

SampleRecord sample_at(uint64_t address, uint64_t stack) {
  SampleRecord sample;
  sample.period = 1;
  sample.architecture = &x86_64;
  auto registers = std::make_shared<uint64_t[]>(x86_64.ip + 1);
  registers[x86_64.ip] = address;
  registers[x86_64.sp] = registers[x86_64.fp] = stack;
  sample.registers = {registers.get(), x86_64.ip + 1U};
  sample.storage = std::move(registers);
  return sample;
}

Replay sample_addresses(const std::string& binary, std::span<const ElfAddress> addresses) {
  std::vector<Record> records{{0, 0, 0, mapping_of(binary, 0)}};
  for (const ElfAddress address : addresses) records.push_back({0, 0, 0, sample_at(address.value)});
  Replay replay;
  replay.play(records);
  return replay;
}

void symbolize_quietly(Profile& profile, const SymbolizeSettings& settings) {
  const Console console("test", true);
  FileSearch search(settings.search, console);
  symbolize(profile, settings, search, console);
}

Report report_of(Profile& profile, size_t value, Detail detail) {
  SymbolizeSettings symbolizing;
  symbolizing.detail = detail;
  symbolize_quietly(profile, symbolizing);
  ReportSettings settings;
  settings.value = value;
  ReportHeader header;
  header.reference = reference_totals(profile);
  return {profile, settings, header, Console("test", true)};
}

}  // namespace profgrind::testing
