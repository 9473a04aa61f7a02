// The parts of pgcollect whose cases this machine's kernel may never show.
#include "base/clock.h"
#include "capture/procfs/maps_text.h"
#include "model/recording_limits.h"
#include "pgcollect/perf_source/event_choice.h"
#include "pgcollect/perf_source/refusal.h"
#include "pgcollect/perf_source/ring_plan.h"
#include "pgcollect/perf_source/short_thread_detector.h"
#include "pgcollect/record_queue.h"
#include "pgcollect/sampling_window.h"
#include "pgcollect/target/reader_priority.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

TEST(Processors, EachKindOfCoreCountsOnItsOwnUnit) {
  const Workspace devices;
  devices.check("mkdir -p system/cpu && echo 0-1,4 >system/cpu/online");
  const auto configs = [&](const char* name) {
    const Processors processors(devices.path(), {});
    std::vector<uint64_t> found;
    for (const int cpu : processors.cpus()) {
      found.push_back(processors.config_on(cpu, {find_event(name).value()}));
    }
    return found;
  };
  EXPECT_THAT(configs("instructions"), ElementsAre(1, 1, 1));
  devices.check(
      "mkdir cpu_core cpu_atom && echo 4 >cpu_core/type && echo 0-1 >cpu_core/cpus && echo 10 >cpu_atom/type "
      "&& echo 4-5 >cpu_atom/cpus");
  EXPECT_THAT(configs("instructions"), ElementsAre(0x400000001, 0x400000001, 0xa00000001));
  EXPECT_THAT(configs("LLC-store-misses"), ElementsAre(0x400010102, 0x400010102, 0xa00010102));
  EXPECT_THAT(configs("page-faults"), ElementsAre(2, 2, 2));
}

TEST(Processors, OfflineOnesAreLeftOutAndThoseOfTheCpusetAreTakenIn) {
  const Workspace devices;
  devices.check("mkdir -p system/cpu && echo 0,2-3 >system/cpu/online");
  EXPECT_THAT(Processors(devices.path(), {2}).cpus(), ElementsAre(0, 2, 3));
  EXPECT_THAT(Processors(devices.path(), {17, 18}).cpus(), IsSupersetOf({17, 18}));
}

TEST(Refusal, NamesTheRemedy) {
  for (const int level : {3, 4}) {
    EXPECT_THAT((Refusal{EACCES, level}.explain()),
                AllOf(HasSubstr("is " + std::to_string(level)),
                      HasSubstr("sudo sysctl kernel.perf_event_paranoid=2")));
  }
  EXPECT_THAT((Refusal{EPERM, 3, true}.explain()),
              AllOf(HasSubstr("--cap-add PERFMON"), HasSubstr("paranoid=2")));
  EXPECT_THAT((Refusal{EACCES, 2, false, 77}.explain()), HasSubstr("process 77 is not yours"));
  EXPECT_THAT((Refusal{EACCES, 2, false, {}, "--kernel"}.explain()), HasSubstr("paranoid=1"));
  EXPECT_THAT((Refusal{ENOENT, 2, false, {}, "", "cycles"}.explain()),
              AllOf(HasSubstr("no hardware counter"), HasSubstr("-s")));
}

TEST(SamplingWindow, TheDurationCountsOnlyTheTimeSpentSampling) {
  CollectOptions options;
  options.delay = 10;
  options.duration = 5;
  SamplingWindow window(options);
  EXPECT_EQ(std::pair(window.is_open(), window.until_next_change()), std::pair(false, 10UL));
  window.advance_to(10);
  window.advance_to(13);
  window.toggle();
  window.advance_to(100);
  window.toggle();
  EXPECT_EQ(std::pair(window.is_open(), window.until_next_change()), std::pair(true, 2UL));
  window.advance_to(102);
  EXPECT_TRUE(window.is_over());
}

TEST(RingPlan, KeepsTheFullWindowUntilARingWouldHoldFewerThanEightSamples) {
  size_t steps = 0;
  for (std::optional plan = RingPlan::ideal({}, choose_events({}), 64); plan;
       plan = plan->smaller(), ++steps) {
    EXPECT_EQ(plan->stack_window, std::min<size_t>(largest_stack_window, plan->sample_ring / 8));
  }
  EXPECT_GT(steps, 5);
}

TEST(RecordQueue, UnderOverloadDropsAndCountsSamplesButKeepsTheRest) {
  RecordQueue queue(10'000, 0);
  SampleRecord sample;
  const std::string stack(6000, ' ');
  sample.stack = stack;
  sample.period = 7;
  RecordBatch batch;
  for (int i = 0; i < 3; ++i) batch.records.push_back({0, 0, 0, sample});
  batch.records.push_back({0, 0, 0, MappingRecord()});
  queue.push(batch, false);

  const std::vector<Record> received = queue.pop({}).records;
  ASSERT_THAT(received, SizeIs(4));
  EXPECT_TRUE(std::holds_alternative<SampleRecord>(received[1].body));
  const auto& lost = std::get<LostRecord>(received[2].body);
  EXPECT_EQ(std::pair(lost.count, lost.cpu_time), std::pair(1UL, 7UL));
  EXPECT_TRUE(std::holds_alternative<MappingRecord>(received[3].body));
}

TEST(Counters, HaveFixedOddPeriodsAndSayWhenTheyNeverCount) {
  const SampledEvent cycles{find_event("cycles").value()};
  EXPECT_EQ(cycles.period(1000), 3'000'001);
  EXPECT_EQ(SampledEvent{find_event("major-faults").value()}.period(1000), 1);
  const auto kind = [&](EventReading reading) {
    const std::optional<Limit> limit = cycles.limit_shown_by(reading, second);
    return limit ? std::optional(limit->kind) : std::nullopt;
  };
  EXPECT_EQ(kind({0, second, 0}), Limit::Kind::counter_never_counted);
  EXPECT_EQ(kind({1000, second / 2, 1000}), Limit::Kind::counter_shared);
  EXPECT_EQ(kind({1000, second, 500}), Limit::Kind::unsampled_events);
  EXPECT_EQ(kind({1000, second, 990}), std::nullopt);
}

TEST(ShortThreads, AreCommonOnlyWhileTheirUnsampledEndsMatter) {
  ShortThreadDetector detector(millisecond, 0);
  const auto after = [&](int exits, uint64_t cpu_time, uint64_t time) {
    for (int i = 0; i < exits; ++i) detector.add_exit();
    detector.add_sample(cpu_time * millisecond);
    return detector.are_common(time * millisecond);
  };
  EXPECT_FALSE(after(10, 2000, 100));
  EXPECT_TRUE(after(10, 20, 120));
  EXPECT_FALSE(after(1, 200, 320));
  detector.back_off(320 * millisecond);
  EXPECT_FALSE(after(10, 20, 340));
}

TEST(Autogroup, IsOffWhereAControlGroupSharesOutTheCpus) {
  EXPECT_TRUE(has_cpu_controller("cpuset cpu io\n", "0::/user.slice\n"));
  EXPECT_TRUE(has_cpu_controller("", "3:cpu,cpuacct:/docker/1\n"));
  EXPECT_FALSE(has_cpu_controller("cpuset io\n", "3:cpu,cpuacct:/\n2:cpuset:/a\n"));
}

TEST(Maps, PathsMayHaveSpaces) {
  const std::vector<ListedMapping> listed =
      parse_maps("1000-3000 r-xp 00002000 08:01 42    /a b/c d.so\n4000-5000 rw-p 00000000 00:00 0 \n");
  ASSERT_THAT(listed, SizeIs(2));
  const MappingRecord& code = listed[0].mapping;
  EXPECT_EQ(std::tuple(code.start.value, code.size, code.offset.value, code.inode, code.path),
            std::tuple(0x1000, 0x2000, 0x2000, 42, "/a b/c d.so"));
  EXPECT_EQ(std::pair(listed[0].is_executable, listed[1].is_executable), std::pair(true, false));
}

TEST(EmptyProfile, HasACauseForEachCase) {
  const auto explain = [](uint64_t duration, uint64_t cpu_time, size_t threads) {
    const RecordingStats stats{
        .duration = duration * millisecond, .cpu_time = cpu_time * millisecond, .mmap_events = threads};
    return explain_empty(Replay().recording.info, stats, threads);
  };
  EXPECT_THAT(explain(3, 2, 1), HasSubstr("ran for only 2.0 ms"));
  EXPECT_THAT(explain(1000, 0, 0), HasSubstr("set-user-id"));
  EXPECT_THAT(explain(1000, 2, 1), HasSubstr("slept"));
  EXPECT_THAT(explain(300, 300, 1), HasSubstr("in the kernel"));
  EXPECT_THAT(explain(150, 120, 300), HasSubstr("ended before their first sample"));
}

}  // namespace
}  // namespace profgrind::testing
