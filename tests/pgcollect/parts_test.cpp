// The parts of pgcollect whose cases this machine's kernel may never show.
#include "base/clock.h"
#include "pgcollect/event_choice.h"
#include "pgcollect/record_queue.h"
#include "pgcollect/refusal.h"
#include "pgcollect/ring_plan.h"
#include "pgcollect/running_process.h"
#include "profile/sample_counts.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

TEST(EventChoice, EachKindOfCoreCountsCyclesOnItsOwnUnit) {
  const Workspace devices;
  devices.check("mkdir -p system/cpu && echo 0-1,4 >system/cpu/online");
  using OnCpu = SampledEvent::OnCpu;
  EXPECT_THAT(cycles_event(devices.path()).cpus, ElementsAre(OnCpu{0, 0}, OnCpu{1, 0}, OnCpu{4, 0}));
  devices.check(
      "mkdir cpu_core cpu_atom && echo 4 >cpu_core/type && echo 0-1 >cpu_core/cpus && echo 10 >cpu_atom/type "
      "&& echo 4-5 >cpu_atom/cpus");
  EXPECT_THAT(cycles_event(devices.path()).cpus,
              ElementsAre(OnCpu{0, 4UL << 32}, OnCpu{1, 4UL << 32}, OnCpu{4, 10UL << 32}));
}

TEST(Refusal, NamesTheRemedy) {
  EXPECT_THAT((Refusal{EACCES, 4, false, {}}.explain()),
              HasSubstr("sudo sysctl kernel.perf_event_paranoid=2"));
  EXPECT_THAT((Refusal{EPERM, 3, true, {}}.explain()),
              AllOf(HasSubstr("--cap-add PERFMON"), HasSubstr("paranoid=2")));
  EXPECT_THAT((Refusal{EACCES, 2, false, 77}.explain()), HasSubstr("process 77 is not yours"));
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
  sample.stack.resize(6000);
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
