#include "tests/support/replay.h"

#include "base/error.h"
#include "capture/profile_assembler.h"
#include "formats/pgdata/pgdata_writer.h"
#include "pgconvert/symbolize/symbolize.h"
#include "pgconvert/transform/comparison.h"

namespace profgrind::testing {

Profile empty_recording() {
  Profile profile;
  profile.recording = {{"replay"}, 1, {}, 1000, "dwarf", 0, 0};
  profile.set_events({{"cpu-clock", {"cpu", "nanoseconds"}}});
  return profile;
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

Profile sample_addresses(const std::string& binary, std::span<const ElfAddress> addresses) {
  Profile profile = empty_recording();
  ProfileAssembler assembler(profile, 0, Origin::elsewhere);
  assembler.add({0, 0, 0, mapping_of(binary, 0)});
  for (const ElfAddress address : addresses) assembler.add({0, 0, 0, sample_at(address.value)});
  return profile;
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
  Background background;
  background.reference = reference_totals(profile);
  return {profile, settings, background, Console("test", true)};
}

std::string to_pgdata(Profile profile) {
  return PgdataWriter(profile).take_last_chunk();
}

}  // namespace profgrind::testing
