// What is recorded, and when: events, --delay, --duration and --paused.
#include <fmt/core.h>

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Choosing : public LiveTest {
 protected:
  void build_work() const {
    check("for name in a b c; do gcc -O2 -DWORK=$name \"$PROGRAMS/named_work.c\" -o $name; done");
  }
  Stacks value(const std::string& name) const {
    return Stacks(check("pgconvert r.pgdata -f folded --value " + name));
  }
};

THREADED_TEST(Choosing, EachEventHasAValueThatAddsUpItsPeriods) {
  check("gcc -O2 \"$PROGRAMS/faults.c\" -o p");
  record("-e cpu-clock -e faults ./p 300");
  EXPECT_NEAR(static_cast<double>(value("page-faults").through("faults")), 300 * 256, 300 * 256 * 0.05);
  EXPECT_EQ(value("page-faults").through("spins"), 0);
  EXPECT_GT(value("cpu").through("spins"), 20'000'000);
  EXPECT_EQ(CallgrindFile(check("pgconvert r.pgdata")).header["events"], "cpu page_faults Samples");
  EXPECT_EQ(stacks().total(), count("samples"));
}

TEST_F(Choosing, AShortBurstOfEventsIsNeitherBlownUpNorMissed) {
  check("gcc -O2 \"$PROGRAMS/faults.c\" -o p");
  for (const int mebibytes : {4, 8, 16}) {
    record(fmt::format("-F 5000 -e faults ./p {}", mebibytes));
    // The period is 51, and each CPU that it runs on can be off by one.
    EXPECT_NEAR(static_cast<double>(value("page-faults").through("faults")), mebibytes * 256, 4 * 51);
  }
}

TEST_F(Choosing, EventsThatNoSampleCoversAreCounted) {
  check("gcc -O2 \"$PROGRAMS/faults.c\" -o p");
  EXPECT_THAT(run("pgcollect r.pgdata -F 1 -e faults ./p 40").err,
              ::testing::ContainsRegex("the samples cover 0 of 10,[2-9].. page-faults"));
}

TEST_F(Choosing, AnUnknownEventListsTheKnownOnes) {
  const Outcome outcome = run("pgcollect r.pgdata -e cylces true");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("cache-misses"), HasSubstr("'cylces'")));
}

TEST_F(Choosing, TheDelayLeavesOutTheStart) {
  build_work();
  record("--delay 2 sh -c './a & sleep 2.3; wait; ./b'");
  EXPECT_EQ(stacks().through("a"), 0);
  EXPECT_GT(stacks().through("b"), 10);
  EXPECT_THAT(run("pgcollect r.pgdata --delay 100 ./a").err, HasSubstr("ended before --delay had passed"));
}

TEST_F(Choosing, AfterTheDurationTheFileIsFinishedAndTheCommandRunsOn) {
  build_work();
  const Outcome outcome = run("pgcollect r.pgdata --duration 0.5 sh -c './a;" +
                              wait_for("grep -q wrote log") + "./b; exit 4' 2>log");
  EXPECT_EQ(outcome.status, 4);
  EXPECT_GT(stacks().through("a"), 0);
  EXPECT_EQ(stacks().through("b"), 0);
}

THREADED_TEST(Choosing, EachSigusr1TogglesSamplingAndIsKeptFromTheCommand) {
  build_work();
  record("--paused sh -c './a; kill -USR1 $PPID; sleep 0.3; ./b; kill -USR1 $PPID; sleep 0.3; ./c'");
  EXPECT_EQ(stacks().through("a") + stacks().through("c"), 0);
  EXPECT_GT(stacks().through("b"), 10);
}

}  // namespace
}  // namespace profgrind::testing
