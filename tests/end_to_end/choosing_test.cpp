// What is recorded, and when: events, --delay, --duration and --paused.
#include <algorithm>
#include <array>

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Choosing : public LiveTest {
 protected:
  void build_work() const {
    check("for name in a b c; do gcc -O2 -DWORK=$name \"$PROGRAMS/named_work.c\" -o $name; done");
  }
};

TEST_F(Choosing, EachEventHasAValueThatAddsUpItsPeriods) {
  write("p.c",
        "#include <sys/mman.h>\n#include \"spin.h\"\n"
        "KEEP void faults(void) { for (int i = 0; i < 300; ++i) {\n"
        "  char* p = mmap(0, 1 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
        "  for (int at = 0; at < 1 << 20; at += 4096) p[at] = 1;\n  munmap(p, 1 << 20); } }\n"
        "KEEP void spins(void) { SPIN(5); }\nint main(void) { spins(); faults(); return 0; }\n");
  check("gcc -O2 -I\"$PROGRAMS\" p.c -o p");
  const auto value = [&](const std::string& name) {
    return Stacks(check("pgconvert r.pgdata -f folded --value " + name));
  };
  // The kernel keeps changing the period to hold the rate, and now and then reports one that it cut short.
  std::array<int64_t, 5> totals{};
  for (int64_t& total : totals) {
    record("-e cpu-clock -e faults ./p");
    total = value("page-faults").through("faults");
  }
  std::ranges::sort(totals);
  EXPECT_NEAR(static_cast<double>(totals[2]), 300 * 256, 300 * 256 * 0.15);
  EXPECT_EQ(value("page-faults").through("spins"), 0);
  EXPECT_GT(value("cpu").through("spins"), 20'000'000);
  EXPECT_EQ(CallgrindFile(check("pgconvert r.pgdata")).header["events"], "cpu page_faults Samples");
  EXPECT_EQ(stacks().total(), count("samples"));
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

TEST_F(Choosing, EachSigusr1TogglesSamplingAndIsKeptFromTheCommand) {
  build_work();
  record("--paused sh -c './a; kill -USR1 $PPID; sleep 0.3; ./b; kill -USR1 $PPID; sleep 0.3; ./c'");
  EXPECT_EQ(stacks().through("a") + stacks().through("c"), 0);
  EXPECT_GT(stacks().through("b"), 10);
}

}  // namespace
}  // namespace profgrind::testing
