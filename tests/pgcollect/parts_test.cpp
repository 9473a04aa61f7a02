// The parts of pgcollect whose cases this machine's kernel may never show.
#include "base/clock.h"
#include "capture/procfs/maps_text.h"
#include "model/sample_counts.h"
#include "pgcollect/perf_source/event_choice.h"
#include "pgcollect/perf_source/refusal.h"
#include "pgcollect/perf_source/ring_plan.h"
#include "pgcollect/record_queue.h"
#include "pgcollect/sampling_window.h"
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

TEST(Schedule, TheDurationCountsOnlyTheTimeSpentSampling) {
  CollectOptions options;
  options.delay = 10;
  options.duration = 5;
  Schedule schedule(options);
  EXPECT_EQ(std::pair(schedule.is_sampling(), schedule.until_next_change()), std::pair(false, 10UL));
  schedule.advance_to(10);
  schedule.advance_to(13);
  schedule.toggle();
  schedule.advance_to(100);
  schedule.toggle();
  EXPECT_EQ(std::pair(schedule.is_sampling(), schedule.until_next_change()), std::pair(true, 2UL));
  schedule.advance_to(102);
  EXPECT_TRUE(schedule.is_over());
}

TEST(RingPlan, KeepsTheFullWindowUntilARingWouldHoldFewerThanEightSamples) {
  size_t steps = 0;
  for (std::optional plan = RingPlan::ideal({}, 64); plan; plan = plan->smaller(), ++steps) {
    EXPECT_EQ(plan->stack_window, std::min<size_t>(largest_stack_window, plan->sample_ring / 8));
  }
  EXPECT_GT(steps, 5);
}

TEST(RecordQueue, UnderOverloadDropsAndCountsSamplesButKeepsTheRest) {
  RecordQueue queue(10'000);
  SampleRecord sample;
  const std::string stack(6000, ' ');
  sample.stack = stack;
  Delivery delivery;
  for (int i = 0; i < 5; ++i) delivery.records.push_back({0, 0, 0, sample});
  delivery.records.push_back({0, 0, 0, MappingRecord()});
  delivery.totals.lost_samples = 100;
  queue.push(delivery);

  const Delivery received = queue.pop({});
  EXPECT_EQ(received.totals.lost_samples, 103);
  ASSERT_THAT(received.records, SizeIs(3));
  EXPECT_TRUE(std::holds_alternative<MappingRecord>(received.records.back().body));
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
    Profile profile = empty_recording();
    profile.totals = {
        .duration = duration * millisecond, .cpu_time = cpu_time * millisecond, .mmap_events = threads};
    profile.threads.resize(threads);
    return explain_empty(profile);
  };
  EXPECT_THAT(explain(3, 2, 1), HasSubstr("ran for only 2.0 ms"));
  EXPECT_THAT(explain(1000, 0, 0), HasSubstr("set-user-id"));
  EXPECT_THAT(explain(1000, 2, 1), HasSubstr("slept"));
  EXPECT_THAT(explain(300, 300, 1), HasSubstr("in the kernel"));
  EXPECT_THAT(explain(150, 120, 300), HasSubstr("ended before their first sample"));
}

}  // namespace
}  // namespace profgrind::testing
