// Time in the kernel and time off the CPU.
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class MissingTime : public PrivilegedTest {
 protected:
  void build() const { check("gcc -O2 \"$PROGRAMS/shares.c\" -o shares"); }
  Stacks value(const std::string& name) const {
    return Stacks(check("pgconvert r.pgdata -d symbol -f folded --value " + name));
  }
  // What a busy machine adds is left out.
  static double seconds(const Stacks& stacks, const std::string& frames) {
    int64_t total = 0;
    for (const auto& [stack, cost] : stacks.values) {
      if (stack.find(frames) != std::string::npos && !stack.ends_with("[preempted]")) total += cost;
    }
    return static_cast<double>(total) / 1e9;
  }
};

TEST_F(MissingTime, WhatIsLeftOutIsStoredAndShownWithTheOptionThatRecordsIt) {
  build();
  const auto notes = AllOf(HasSubstr("is left out by --no-kernel"), HasSubstr("--off-cpu shows where"));
  EXPECT_THAT(run("pgcollect r.pgdata --no-kernel ./shares").err, notes);
  for (const char* command : {"pginfo r.pgdata", "pgconvert r.pgdata -f text",
                              "pgconvert r.pgdata -f callgrind", "pgconvert r.pgdata -f html"}) {
    EXPECT_THAT(check(command), notes) << command;
  }
  EXPECT_EQ(value("cpu").through("[kernel]"), 0);
  EXPECT_NEAR(static_cast<double>(value("cpu").total()) / 1e9, 0.2, 0.05);
  EXPECT_THAT(run("pgcollect r.pgdata --off-cpu ./shares").err, Not(HasSubstr("shows where")));
}

TEST_F(MissingTime, SystemTimeIsChargedToTheCallingStack) {
  build();
  check("pgcollect r.pgdata ./shares");
  EXPECT_NEAR(seconds(value("cpu"), "main;reads;read;[kernel]"), 0.3, 0.05);
  EXPECT_NEAR(seconds(value("cpu"), "main;computes"), 0.2, 0.05);
}

TEST_F(MissingTime, ComputingReadingAndSleepingComeOutInTheirShares) {
  build();
  check("pgcollect r.pgdata --off-cpu ./shares");
  const Stacks wall = value("wall");
  EXPECT_NEAR(seconds(wall, "main;computes"), 0.2, 0.05);
  EXPECT_NEAR(seconds(wall, "main;reads"), 0.3, 0.05);
  EXPECT_NEAR(seconds(wall, "main;sleeps"), 0.5, 0.05);
  EXPECT_EQ(wall.total(), value("cpu").total() + value("wait").total());
  EXPECT_EQ(CallgrindFile(check("pgconvert r.pgdata")).header["events"], "cpu wait waits wall Samples");
  EXPECT_THAT(CallgrindFile(check("pgconvert r.pgdata -d symbol --value wall")).differences_from(wall),
              IsEmpty());
}

TEST_F(MissingTime, AThreadThatIsBlockedFromStartToEndWaitsAllTheTime) {
  build();
  check("mkfifo input; ./shares ready <>input & program=$!;" +
        wait_for("test -e ready && grep -q sleeping /proc/$program/status") +
        "pgcollect r.pgdata --off-cpu --delay 0.3 --duration 1.2 -p $program; kill $program");
  EXPECT_NEAR(seconds(value("wait"), "main;awaits_input;read"), 1.2, 0.1);
  EXPECT_EQ(count("samples"), 0);
}

}  // namespace
}  // namespace profgrind::testing
