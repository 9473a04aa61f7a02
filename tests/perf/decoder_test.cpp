// Decoding the kernel's records.
#include "base/byte_writer.h"
#include "base/error.h"
#include "perf/record_decoder.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

TEST(Decoder, ReadsTheRegistersOfAarch64AndLeavesItsThirtyTwoBitProgramsTheirChain) {
  perf_event_attr attributes{};
  attributes.sample_type =
      PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = 0x1ffffffff;
  RecordDecoder decoder(InstructionSet::aarch64);
  decoder.add_layout(attributes, 0);
  const auto decode = [&](uint64_t abi) {
    ByteWriter bytes;
    for (const uint64_t word :
         {uint64_t{PERF_RECORD_SAMPLE}, 0x40UL, 3UL, uint64_t{PERF_CONTEXT_USER}, 0x40UL, 0x50UL, abi}) {
      bytes.little_endian(word, 8);
    }
    for (uint64_t number = 0; number <= 32; ++number) bytes.little_endian(100 + number, 8);
    bytes.little_endian(0, 8);
    Record record;
    decoder.decode(bytes.written(), record);
    return std::get<SampleRecord>(record.body);
  };
  const SampleRecord wide = decode(PERF_SAMPLE_REGS_ABI_64);
  ASSERT_EQ(wide.architecture, &aarch64);
  EXPECT_EQ(std::tuple(wide.registers[aarch64.fp], wide.registers[aarch64.link], wide.registers[aarch64.sp],
                       wide.registers[aarch64.ip]),
            std::tuple(129, 130, 131, 132));
  const SampleRecord narrow = decode(PERF_SAMPLE_REGS_ABI_32);
  EXPECT_EQ(narrow.architecture, nullptr);
  EXPECT_THAT(std::vector(narrow.callchain.begin(), narrow.callchain.end()), ElementsAre(0x40, 0x50));
}

TEST(Decoder, KeepsOnlyTheValidPartOfASample) {
  ByteWriter bytes;
  const auto words = [&](std::initializer_list<uint64_t> values) {
    for (const uint64_t value : values) bytes.little_endian(value, 8);
  };
  words({PERF_RECORD_SAMPLE, 0xffffffff81000000, 5 | 6UL << 32, 99, 1, 0, 1000});
  words({3, PERF_CONTEXT_USER, 0x40, 0x50});
  words({PERF_SAMPLE_REGS_ABI_64, 0, 0xb, 0, 0, 0, 0, 0xbb, 0x55, 0x40, 0, 0, 0, 0, 0, 0, 0, 0xf});
  words({16, 0x41, 0x42, 8});

  perf_event_attr attributes{};
  attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                           PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
                           PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = 0xff01ff;
  RecordDecoder decoder(InstructionSet::x86_64);
  decoder.add_layout(attributes, 0);
  Record record;
  ASSERT_TRUE(decoder.decode(bytes.written(), record));
  const auto& sample = std::get<SampleRecord>(record.body);
  EXPECT_EQ(std::tuple(record.pid, record.tid, record.time, sample.period), std::tuple(5, 6, 99, 1000));
  EXPECT_THAT(std::vector(sample.callchain.begin(), sample.callchain.end()), ElementsAre(0x40, 0x50));
  EXPECT_THAT(std::vector(sample.registers.begin(), sample.registers.end()),
              ElementsAre(0, 0, 0, 0xb, 0, 0, 0xbb, 0x55, 0, 0, 0, 0, 0, 0, 0, 0xf, 0x40));
  EXPECT_EQ(sample.stack, std::string("A\0\0\0\0\0\0\0", 8));
  EXPECT_FALSE(sample.stack_fills_window);
  EXPECT_THROW(decoder.decode(bytes.written().substr(0, 100), record), Error);
}

TEST(Decoder, WithoutPeriodsAClockHasThatOfItsRate) {
  const auto period_of = [](uint32_t type) {
    perf_event_attr attributes{};
    attributes.type = type;
    attributes.sample_type = PERF_SAMPLE_IP;
    attributes.freq = 1;
    attributes.sample_freq = 500;
    RecordDecoder decoder;
    decoder.add_layout(attributes, 0);
    ByteWriter bytes;
    for (const uint64_t word : {uint64_t{PERF_RECORD_SAMPLE}, 0x40UL}) bytes.little_endian(word, 8);
    Record record;
    decoder.decode(bytes.written(), record);
    return std::get<SampleRecord>(record.body).period;
  };
  EXPECT_EQ(period_of(PERF_TYPE_SOFTWARE), 2'000'000);
  EXPECT_EQ(period_of(PERF_TYPE_HARDWARE), 1);
}

TEST(Decoder, TakesAnOffCpuSampleFromItsRawData) {
  perf_event_attr attributes{};
  attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW;
  RecordDecoder decoder;
  decoder.add_layout(attributes, 0, true);
  ByteWriter bytes;
  for (const uint64_t word : {uint64_t{PERF_RECORD_SAMPLE}, 0UL, 0UL, 0UL}) bytes.little_endian(word, 8);
  bytes.little_endian(7 * 8, 4);
  for (const uint64_t word : {5 | 6UL << 32, 900UL, 3UL, uint64_t{PERF_CONTEXT_USER}, 0x40UL, 0x50UL, 1UL}) {
    bytes.little_endian(word, 8);
  }
  Record record;
  decoder.decode(bytes.written(), record);
  const auto& sample = std::get<SampleRecord>(record.body);
  EXPECT_EQ(std::tuple(record.pid, record.tid, sample.period), std::tuple(5, 6, 900));
  EXPECT_THAT(std::vector(sample.callchain.begin(), sample.callchain.end()), ElementsAre(0x40, 0x50));
}

}  // namespace
}  // namespace profgrind::testing
