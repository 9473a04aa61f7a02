// The collector's logic, on replayed records.
#include "tests/support/replay.h"

#include <random>

#include "base/byte_writer.h"
#include "base/error.h"
#include "capture/jit/jit_file.h"
#include "capture/profile_assembler.h"
#include "capture/record_order.h"
#include "perf/record_decoder.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

MappingRecord unreadable_file(const std::string& path) {
  MappingRecord mapping;
  mapping.start = {0x1000};
  mapping.size = 0x1000;
  mapping.path = path;
  return mapping;
}

std::vector<std::string> sampled_paths(const Profile& profile) {
  std::vector<std::string> paths;
  for (const Sample& sample : profile.samples) {
    const Module& module = profile.modules[profile.module_of(profile.stacks[sample.stack].location)];
    paths.push_back(sample.end == StackEnd::unmapped ? "unmapped" : module.path);
  }
  return paths;
}

TEST(Assembler, ForkCopiesAndExecResetsInWhateverOrderTheRingsAreRead) {
  std::vector<Record> records{
      {1, 10, 10, unreadable_file("/parent")},
      {2, 20, 20, ForkRecord{10, 10}},
      {3, 10, 10, unreadable_file("/later")},
      {4, 20, 20, sample_at(0x1800)},
      {5, 20, 20, NameRecord{"child", true}},
      {6, 20, 20, sample_at(0x1800)},
      {7, 20, 20, unreadable_file("/child")},
      {8, 20, 21, ForkRecord{20, 20}},
      {9, 20, 20, ExitRecord()},
      {10, 20, 21, sample_at(0x1800)},
      {11, 10, 10, sample_at(0x1800)},
  };
  for (uint32_t seed = 0; seed < 20; ++seed) {
    std::shuffle(records.begin(), records.end(), std::mt19937(seed));
    Profile profile = empty_recording();
    ProfileAssembler assembler(profile, 0, Origin::elsewhere);
    RecordOrder order;
    order.add(std::vector(records));
    order.release_until(5, [&](const Record& record) { assembler.add(record); });
    EXPECT_THAT(sampled_paths(profile), ElementsAre("/parent"));
    order.release_until(99, [&](const Record& record) { assembler.add(record); });
    EXPECT_THAT(sampled_paths(profile), ElementsAre("/parent", "unmapped", "/child", "/later"));
    EXPECT_EQ(profile.threads[profile.samples.at(2).thread].name, "child");
  }
}

TEST(Assembler, AThreadWithTwoSetsOfEventsIsCountedOnce) {
  Profile profile = empty_recording();
  ProfileAssembler assembler(profile, 0, Origin::running);
  for (const auto& [cpu, event] : {std::pair(0U, 7U), {0, 9}, {1, 8}, {1, 10}, {0, 7}}) {
    SampleRecord sample = sample_at(1);
    sample.cpu = cpu;
    sample.event_id = event;
    assembler.add({0, 0, 0, sample});
  }
  EXPECT_THAT(profile.samples, SizeIs(3));
}

TEST(Assembler, StackDataIsNeverStoredAsAReturnAddress) {
  Profile profile = empty_recording();
  ProfileAssembler assembler(profile, 0, Origin::elsewhere);
  assembler.add({0, 0, 0, unreadable_file("/program")});
  ByteWriter stack;
  for (const uint64_t word : {0x7010UL, 0x1234UL, 0x7020UL, 0x544552434553UL}) stack.little_endian(word, 8);
  SampleRecord sample = sample_at(0x1800, 0x7000);
  sample.stack = stack.written();
  const std::array<uint64_t, 3> chain{0x1800, 0x1234, 0x544552434553};
  sample.callchain = chain;
  assembler.add({0, 0, 0, sample});

  std::vector<uint64_t> offsets;
  for (const StackNode& node : profile.stacks) {
    offsets.push_back(profile.locations[node.location].offset.value);
  }
  EXPECT_THAT(offsets, ElementsAre(0, 0x233, 0x800));
  EXPECT_EQ(profile.samples.at(0).end, StackEnd::no_unwind_info);
}

TEST(Assembler, WaitsLastFromSwitchToSwitchExceptWhilePaused) {
  Profile profile = empty_recording();
  profile.set_events({{"cpu-clock", {"cpu", "nanoseconds"}}, {"off-cpu", {"wait", "nanoseconds"}}});
  ProfileAssembler assembler(profile, 0, Origin::elsewhere);
  SampleRecord blocked = sample_at(0x1800);
  blocked.event = 1;
  for (const Record& record : std::vector<Record>{
           {0, 1, 1, unreadable_file("/program")},
           {10, 1, 1, blocked},
           {10, 1, 1, SwitchRecord{true}},
           {15, 1, 1, SwitchRecord{false}},
           {20, 1, 1, SwitchRecord{true}},  // its stack was lost
           {27, 0, 0, PauseRecord{true}},
           {90, 0, 0, PauseRecord{false}},
           {93, 1, 1, SwitchRecord{false}},
           {95, 1, 1, blocked},
           {95, 1, 1, SwitchRecord{true}},
       }) {
    assembler.add(record);
  }
  assembler.settle_waits(99);
  EXPECT_THAT(sampled_paths(profile), ElementsAre("/program", "", "", "/program"));
  EXPECT_THAT(profile.values, ElementsAre(0, 5, 5, 0, 0, 7, 7, 0, 0, 3, 3, 0, 0, 4, 4, 0));
}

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

TEST(AddressSpace, AgreesWithAnArrayOfAddresses) {
  std::mt19937 random(3);
  AddressSpace space;
  std::array<std::optional<std::pair<ModuleId, uint64_t>>, 64> expected;
  for (uint32_t module = 0; module < 500; ++module) {
    const uint64_t start = random() % 48;
    const Mapping mapping{{start}, {start + random() % 16}, {random() % 1000}, ModuleId{module}};
    space.map(mapping);
    for (uint64_t at = start; at < mapping.end.value; ++at) {
      expected.at(at) = {mapping.module, mapping.offset.value + at - start};
    }
    for (uint64_t at = 0; at < expected.size(); ++at) {
      const Mapping* found = space.find({at});
      ASSERT_EQ(found ? std::optional(std::pair(found->module, found->offset_of({at}).value)) : std::nullopt,
                expected.at(at));
    }
  }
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

TEST(PerfMap, IsReadHoweverItWasTyped) {
  const Workspace workspace;
  workspace.write("map",
                  "\xef\xbb\xbf"
                  "1000 10 plain\n\n0x2000\t0X20\t with  spaces \r\nnonsense\n  3000 30 unfin");
  JitFile file(open_regular_file(workspace.path("map")), JitFile::Format::perf_map, 0);
  const auto read = [&](bool is_last) {
    std::vector<std::tuple<uint64_t, uint64_t, std::string>> found;
    for (const JitFunction& function : file.read_more(0, is_last)) {
      found.emplace_back(function.start.value, function.size, function.name);
    }
    return found;
  };
  EXPECT_THAT(read(false),
              ElementsAre(std::tuple(0x1000, 0x10, "plain"), std::tuple(0x2000, 0x20, "with  spaces")));
  workspace.check("printf ished >>map");
  EXPECT_THAT(read(true), ElementsAre(std::tuple(0x3000, 0x30, "unfinished")));
}

}  // namespace
}  // namespace profgrind::testing
