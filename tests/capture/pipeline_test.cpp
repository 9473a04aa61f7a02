// Tracking processes, walking stacks and summing samples, on records that are made up.
#include <sys/syscall.h>

#include <random>

#include "base/byte_writer.h"
#include "base/clock.h"
#include "capture/jit/jit_file.h"
#include "capture/record_order.h"
#include "capture/record_pipeline.h"
#include "formats/pgdata/pgdata_reader.h"
#include "formats/pgdata/pgdata_writer.h"
#include "model/overview.h"
#include "model/sample_aggregator.h"
#include "tests/support/fixtures.h"
#include "tests/support/own_stacks.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

MappingRecord unreadable_file(const std::string& path) {
  MappingRecord mapping;
  mapping.start = {0x1000};
  mapping.size = 0x1000;
  mapping.path = path;
  return mapping;
}

// For each sample, the path of its leaf's module, or the name of the pseudo-frame there.
std::vector<std::string> leaves_of(const Replay& replay) {
  const CodeTables& code = replay.recording.code;
  std::vector<std::string> leaves;
  for (const Sample& sample : replay.samples) {
    const LocationId leaf = code.stacks[sample.stack].location;
    const PseudoFrame pseudo = code.pseudo_frame_of(leaf);
    leaves.emplace_back(pseudo != PseudoFrame::none ? name_of(pseudo)
                                                    : code.modules[code.module_of(leaf)].path);
  }
  return leaves;
}

std::map<std::string, int64_t> weights_by_leaf(const Replay& replay) {
  std::map<std::string, int64_t> weights;
  const std::vector<std::string> leaves = leaves_of(replay);
  for (size_t i = 0; i < leaves.size(); ++i) weights[leaves[i]] += replay.samples[i].weight;
  return weights;
}

SampleRecord tick(uint64_t counted_time) {
  SampleRecord sample = sample_at(0x1800);
  sample.period = 100;
  sample.counted_time = counted_time;
  return sample;
}

TEST(ProcessTracker, ForkCopiesAndExecResetsInWhateverOrderTheRingsAreRead) {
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
    Replay replay;
    RecordPipeline pipeline(replay.recording, replay, 0, Origin::elsewhere);
    RecordOrder order;
    order.add(std::vector(records));
    order.release_until(5, [&](std::span<Record* const> due) { pipeline.add_all(due, 1); });
    EXPECT_THAT(leaves_of(replay), ElementsAre("/parent"));
    order.release_until(99, [&](std::span<Record* const> due) { pipeline.add_all(due, 1); });
    EXPECT_THAT(leaves_of(replay), ElementsAre("/parent", "[unknown]", "/child", "/later"));
    EXPECT_EQ(replay.recording.threads[replay.samples.at(2).thread].name, "child");
  }
}

TEST(ProcessTracker, ARenamedThreadKeepsItsRowAndForgetsOnlyAnInheritedName) {
  Replay replay;
  replay.play({{1, 1, 1, NameRecord{"app", true}},
               {2, 1, 2, ForkRecord{1, 1}},
               {3, 1, 2, sample_at(1)},
               {4, 1, 2, NameRecord{"worker"}},
               {5, 1, 1, NameRecord{"server"}},
               {6, 1, 2, sample_at(1)},
               {7, 1, 2, ExitRecord()}});
  const Recording& recording = replay.recording;
  EXPECT_EQ(replay.samples.at(0).thread, replay.samples.at(1).thread);
  EXPECT_TRUE(std::ranges::equal(recording.processes,
                                 std::array{Process{1, "server", {"app"}, {}, no_id<ProcessId>, {1}}}));
  EXPECT_EQ(recording.threads[replay.samples[0].thread], (Thread{ProcessId{0}, 2, "worker", {}, {2, 7}}));
}

TEST(ProcessTracker, ExecStartsANewRowOnlyIfTheOldProgramWasSampled) {
  Replay replay;
  replay.play({{1, 1, 1, NameRecord{"make", true}},
               {2, 2, 2, ForkRecord{1, 1}},
               {3, 2, 2, NameRecord{"sh", true}},
               {4, 2, 2, sample_at(1)},
               {5, 2, 2, NameRecord{"cc", true}},
               {6, 2, 2, ExitRecord()}});
  EXPECT_TRUE(std::ranges::equal(replay.recording.processes,
                                 std::array{Process{1, "make", {}, {}, no_id<ProcessId>, {1}},
                                            Process{2, "sh", {}, {}, ProcessId{0}, {2, 5}},
                                            Process{2, "cc", {}, {}, ProcessId{0}, {5, 6}}}));
}

TEST(StackWalker, StackDataIsNeverStoredAsAReturnAddress) {
  ByteWriter stack;
  for (const uint64_t word : {0x7010UL, 0x1234UL, 0x7020UL, 0x544552434553UL}) stack.little_endian(word, 8);
  SampleRecord sample = sample_at(0x1800, 0x7000);
  sample.stack = stack.written();
  const std::array<uint64_t, 3> chain{0x1800, 0x1234, 0x544552434553};
  sample.callchain = chain;
  Replay replay;
  replay.play({{0, 0, 0, unreadable_file("/program")}, {0, 0, 0, sample}});

  std::vector<uint64_t> offsets;
  const CodeTables& code = replay.recording.code;
  for (const StackNode& node : code.stacks) offsets.push_back(code.locations[node.location].offset.value);
  EXPECT_THAT(offsets, ElementsAre(0, 0x233, 0x800));
  EXPECT_EQ(replay.samples.at(0).end, StackEnd::unreadable_binary);
}

TEST(StackWalker, ASampleInTheKernelEndsInItsFrameOnlyWhereTheKernelIsSampled) {
  SampleRecord sample = sample_at(0x1800);
  sample.in_kernel = true;
  for (const bool samples_kernel : {true, false}) {
    Replay replay;
    replay.recording.info.has_kernel_stacks = samples_kernel;
    replay.play({{0, 0, 0, unreadable_file("/program")}, {0, 0, 0, sample}});
    EXPECT_THAT(leaves_of(replay), ElementsAre(samples_kernel ? "[kernel]" : "/program"));
  }
}

TEST(WaitTracker, WaitsLastFromSwitchToSwitchExceptWhilePaused) {
  Replay replay;
  replay.recording.info.events.push_back({"off-cpu", value_type_of(ValueRole::wait_time)});
  RecordPipeline pipeline(replay.recording, replay, 0, Origin::elsewhere);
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
    pipeline.add(record);
  }
  pipeline.flush(99);
  pipeline.finish();
  EXPECT_THAT(weights_by_leaf(replay), UnorderedElementsAre(Pair("[blocked]", 9), Pair("[unknown]", 10)));
}

TEST(WaitTracker, SharesWaitsWithoutAStackInProportionToTheLengthsOfTheSampledOnes) {
  Replay replay;
  replay.recording.info.add_wait_events();
  std::vector<Record> records{{0, 1, 1, unreadable_file("/program")}};
  std::map<std::string, int64_t> truth;
  std::mt19937 random(1);
  for (uint64_t i = 0, time = 1; i < 50'000; ++i) {
    // Reads are nine times as frequent as sleeps, which last fifty times as long.
    const bool is_read = random() % 10 != 0;
    const uint64_t length = (is_read ? 1000 : 50'000) * (1 + random() % 3);
    if (i % 11 == 0) {
      SampleRecord stack = sample_at(is_read ? 0x1800 : 0x1900);
      stack.event = 1;
      stack.period = 11;
      stack.system_call = is_read ? SYS_read : SYS_nanosleep;
      records.push_back({time, 1, 1, stack});
    }
    records.push_back({time, 1, 1, SwitchRecord{true}});
    records.push_back({time += length, 1, 1, SwitchRecord{false}});
    truth[is_read ? "[I/O]" : "[sleeping]"] += static_cast<int64_t>(length);
  }
  replay.play(records);
  const std::vector<int64_t> totals = overview_of(replay.to_profile()).totals;
  const int64_t total = truth["[I/O]"] + truth["[sleeping]"];
  EXPECT_THAT(totals, ElementsAre(0, total, 50'000, total, 0));
  std::erase_if(replay.samples, [](const Sample& sample) { return sample.event != 1; });
  EXPECT_NEAR(static_cast<double>(weights_by_leaf(replay)["[I/O]"]), static_cast<double>(truth["[I/O]"]),
              static_cast<double>(total) * 0.03);
}

// The records of a whole machine: the kernel's threads, and samples that follow the exit of their thread.
TEST(RecordPipeline, TimeWithoutAUserStackGoesToItsThreadAndItsKernelFunctions) {
  Replay replay;
  const auto load = [] {
    return KernelSymbols(
        "ff00 T _text\nff10 T do_exit\nff20 t free_pages.cold\nff30 T _etext\nffa0 t journal\t[ext4]\n");
  };
  RecordPipeline pipeline(replay.recording, replay, 0, Origin::running, nullptr, load);
  const auto in_kernel = [](const std::vector<uint64_t>& chain) {
    SampleRecord sample;
    sample.period = 10;
    sample.in_kernel = true;
    sample.kernel_callchain = chain;
    return sample;
  };
  const std::vector<uint64_t> exiting{0xff24, 0xff20};
  const std::vector<uint64_t> in_module{0xffa8, 0xff40};
  for (const Record& record : std::vector<Record>{{0, 5, 5, NameRecord{"short"}},
                                                  {0, 9, 9, NameRecord{"kworker"}},
                                                  {20, 5, 5, ExitRecord()},
                                                  {30, 5, 5, in_kernel(exiting)},
                                                  {40, 9, 9, in_kernel(in_module)}}) {
    pipeline.add(record);
  }
  const CodeTables& code = replay.recording.code;
  std::vector<std::string> stacks;
  for (const Sample& sample : replay.samples) {
    stacks.push_back(replay.recording.threads[sample.thread].name);
    for (StackId node = sample.stack; node != no_id<StackId>; node = code.stacks[node].parent) {
      stacks.back() += " " + code.symbols[code.locations[code.stacks[node].location].symbol].name;
    }
  }
  EXPECT_THAT(stacks, ElementsAre("short free_pages do_exit [kernel]", "kworker journal [unknown] [kernel]"));
  EXPECT_EQ(replay.recording.processes.size(), 2);
}

TEST(RecordPipeline, UnwindingOnSeveralThreadsGivesTheSameRecording) {
  std::vector<Record> records = records_of_busy_threads(16, 100, 30);
  // From the middle on, the code is gone, so frames that were found beforehand must not be used.
  MappingRecord cover = unreadable_file("/cover");
  cover.size = uint64_t{1} << 47;
  records.insert(records.end() - 300, {records.back().time, records.back().pid, records.back().tid, cover});
  std::vector<const Record*> list;
  for (const Record& record : records) list.push_back(&record);
  std::array<Replay, 2> replays;
  for (const unsigned thread_count : {1U, 3U}) {
    Replay& replay = replays.at(thread_count / 2);
    RecordPipeline(replay.recording, replay, 0, Origin::elsewhere).add_all(list, thread_count);
    EXPECT_EQ(std::ranges::count(replay.samples, StackEnd::entry_point, &Sample::end), 1300);
  }
  EXPECT_EQ(replays[0].to_pgdata(), replays[1].to_pgdata());
}

TEST(RecordPipeline, RestartingTheTreeOfStacksChangesNoStack) {
  std::vector<Record> records = records_of_busy_threads(4, 20, 12);
  // This wait has its stack before the first restart, and ends after the last.
  Record waiting = records.back();
  std::get<SampleRecord>(waiting.body).event = 1;
  waiting.time = 0;
  records.insert(records.end() - 80, {waiting, {0, waiting.pid, waiting.tid, SwitchRecord{true}}});
  records.push_back({second, waiting.pid, waiting.tid, SwitchRecord{false}});
  const auto stacks_of = [&](bool restarts) {
    Recording recording = Replay().recording;
    recording.info.add_wait_events();
    PgdataWriter writer(recording);
    RecordPipeline pipeline(recording, writer, 0, Origin::elsewhere);
    for (size_t i = 0; i < records.size(); ++i) {
      pipeline.add(records[i]);
      if (!restarts || i % 7 != 0) continue;
      pipeline.restart_stacks();
      writer.forget_stacks();
    }
    Replay read;
    read.recording = {};
    read_pgdata(writer.take_last_chunk(), read.recording, read);
    const CodeTables& code = read.recording.code;
    std::vector<std::vector<uint64_t>> stacks;
    for (const Sample& sample : read.samples) {
      stacks.emplace_back();
      for (StackId node = sample.stack; node != no_id<StackId>; node = code.stacks[node].parent) {
        stacks.back().push_back(code.locations[code.stacks[node].location].offset.value);
      }
    }
    return stacks;
  };
  EXPECT_THAT(stacks_of(true), AllOf(SizeIs(82), ::testing::Eq(stacks_of(false))));
}

TEST(KernelSymbols, AnotherBootMovesTheImageAndDropsModules) {
  KernelSymbols symbols("1000 T _text\n1010 T schedule\n90000 t journal\t[ext4]\n");
  symbols.relocate("_text", 0x5000);
  EXPECT_EQ(symbols.find(0x5018).value().name, "schedule");
  EXPECT_FALSE(symbols.find(0x1018));
  EXPECT_FALSE(symbols.find(0x94004));
  EXPECT_TRUE(KernelSymbols("0000 T _text\n0000 T schedule\n").empty());
}

TEST(CpuTimeBalance, SplitsWhatSamplesMissIntoKernelUnsampledAndLost) {
  const std::vector<Record> records{{0, 1, 1, unreadable_file("/program")},
                                    {100, 1, 1, tick(103)},
                                    {400, 1, 1, tick(401)},  // two ticks fell into the kernel
                                    {500, 0, 0, LostRecord{3, 300}},
                                    {800, 1, 1, tick(802)},  // these three were lost
                                    {900, 0, 0, CpuTimeRecord{1000, 250}}};
  Replay replay;
  replay.recording.info.has_kernel_stacks = false;
  Replay without_kernel = replay;
  without_kernel.recording.info.includes_kernel = false;
  replay.play(records);
  without_kernel.play(records);
  EXPECT_THAT(weights_by_leaf(replay), UnorderedElementsAre(Pair("/program", 300), Pair("[kernel]", 250),
                                                            Pair("[lost]", 300), Pair("[unsampled]", 150)));
  EXPECT_THAT(weights_by_leaf(without_kernel),
              UnorderedElementsAre(Pair("/program", 300), Pair("[lost]", 300), Pair("[unsampled]", 150)));
}

TEST(CpuTimeBalance, TimeThatALaterSampleCoversIsNotUnsampled) {
  Replay replay;
  replay.play({{0, 1, 1, unreadable_file("/program")},
               {90, 0, 0, CpuTimeRecord{90, 0}},
               {100, 1, 1, tick(0)},
               {100, 0, 0, CpuTimeRecord{100, 0}},
               {150, 0, 0, CpuTimeRecord{140, 0}}});
  ASSERT_THAT(leaves_of(replay), ElementsAre("/program", "[unsampled]"));
  const Sample& gap = replay.samples[1];
  EXPECT_EQ(std::tuple(gap.time, gap.length, gap.weight), std::tuple(100, 50, 40));
}

TEST(SampleAggregator, AdjacentTimeRangesShareASpanAndAddUpToTheWhole) {
  const auto values_in = [](TimeRange range) {
    Recording recording = Replay().recording;
    SampleAggregator sums(recording, range);
    for (const Sample& sample : {Sample{5, 1}, Sample{20, 1}, Sample{10, 1000, 30}}) sums.add(sample);
    return sums.finish().values;
  };
  EXPECT_THAT(values_in({0, 20}), ElementsAre(1 + 333, 1));
  EXPECT_THAT(values_in({20, 25}), ElementsAre(1 + 167, 1));
  EXPECT_THAT(values_in({25, 99}), ElementsAre(500, 0));
  EXPECT_THAT(values_in({40, 99}), IsEmpty());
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
