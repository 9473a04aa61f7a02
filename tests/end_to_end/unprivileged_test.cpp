// pgcollect for an ordinary user: what fits, and what each refusal says.
#include "pgcollect/target/reader_priority.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Unprivileged : public LiveTest {
 protected:
  int paranoid_level() const { return std::stoi(check("cat /proc/sys/kernel/perf_event_paranoid")); }
  void expect_refusal(const std::string& arguments, const std::string& remedy) const {
    const Outcome outcome = run(as_ordinary_user() + "pgcollect r.pgdata " + arguments);
    EXPECT_EQ(std::pair(outcome.status, outcome.out), std::pair(125, std::string())) << arguments;
    EXPECT_THAT(lines_of(outcome.err), ElementsAre(HasSubstr(remedy)));
    EXPECT_NE(run("test -e r.pgdata").status, 0);
  }
};

TEST_F(Unprivileged, RingsFitWhateverMemoryMayBeLocked) {
  check("gcc -O2 -g \"$PROGRAMS/named_work.c\" -o work");
  const std::string user = as_ordinary_user();
  for (const std::string limit : {"", "ulimit -l 64; ", "ulimit -l 0; "}) {
    // Without a limit of its own, it has only the user's allowance, which another test may hold for a while.
    check(limit + wait_for(user + "pgcollect r.pgdata ./work 2>err || ! grep -q 'cannot lock' err"));
    EXPECT_GT(stacks().through("main;work"), 5) << limit;
    check("rm r.pgdata");
  }
}

TEST_F(Unprivileged, HundredsOfBusyThreadsDoNotStarveTheCollector) {
  if (!has_autogroup_scheduling()) GTEST_SKIP() << "the kernel does not schedule by sessions here";
  check("gcc -O2 -pthread \"$PROGRAMS/crowd.c\" -o crowd && touch go");
  // A session, as a login has. The tests themselves may have been started without one.
  check(as_ordinary_user() + "setsid --wait pgcollect r.pgdata -s ./crowd 500");
  // A starved collector loses half of them.
  EXPECT_LT(count("lost_samples"), count("samples") / 10);
}

TEST_F(Unprivileged, PerfEventsInKernelModeAreRefusedWithTheSettingThatAllowsIt) {
  for (const std::string option : {"--kernel", "--off-cpu", "-e context-switches"}) {
    if (paranoid_level() < 2) {
      check(as_ordinary_user() + "pgcollect r.pgdata " + option + " true");
    } else {
      expect_refusal("--sampler perf " + option + " echo ran",
                     option +
                         " samples kernel mode, which is denied: kernel.perf_event_paranoid is 2; run 'sudo "
                         "sysctl kernel.perf_event_paranoid=1'");
    }
  }
}

TEST_F(Unprivileged, AnotherUsersProcessIsRefused) {
  const std::string user = as_ordinary_user();
  const Outcome outcome = run(user + "pgcollect r.pgdata --duration 0.1 -p " + (user.empty() ? "1" : "$$"));
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("is not yours to profile"), HasSubstr("sudo")));
}

TEST_F(Unprivileged, ACounterThatNoProcessorHasIsRefused) {
  expect_refusal("-e iTLB-store-misses echo ran", "no hardware counter that can sample iTLB-store-misses");
}

TEST_F(Unprivileged, ARateAboveTheLimitIsLoweredWithTheSettingThatAllowsIt) {
  EXPECT_THAT(run(as_ordinary_user() + "pgcollect r.pgdata -F 999999 true").err,
              HasSubstr("sudo sysctl kernel.perf_event_max_sample_rate=999999"));
  EXPECT_LT(count("frequency_hz"), 999'999);
}

}  // namespace
}  // namespace profgrind::testing
