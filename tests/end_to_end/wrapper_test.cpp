// The command runs under pgcollect as it would without it.
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

// For an ordinary user in a session, the collector may be a second process.
class Wrapper : public LiveTest, public ::testing::WithParamInterface<std::string> {
 protected:
  std::string user() const {
    if (GetParam() == "own") return "";
    return (GetParam() == "traced" ? without_perf_events() : as_ordinary_user()) + "setsid --wait ";
  }
};

TEST_P(Wrapper, TheCommandKeepsItsEnvironmentSignalsLimitsAndDescriptors) {
  write("probe", "env | grep -v ^_=; cat /proc/self/limits; ls /proc/self/fd; nice; umask; cat");
  // Signal 33 is reserved by the C library, and is ignored while the ptrace sampler uses it.
  const auto seen = [&](const std::string& wrapper) {
    const std::string start = user() + "env --block-signal=USR1,TERM --ignore-signal=HUP,CHLD " + wrapper;
    return check(
        "ulimit -Sn 200; exec 7<probe; echo input | " + start + " sh probe; " + start +
        " perl -ne 'print \"$1 \", hex($2) & ~(1 << 32) if /^(Sig[BI]..):\\s+(\\w+)/' /proc/self/status");
  };
  EXPECT_EQ(seen("pgcollect r.pgdata"), seen(""));
}

TEST_P(Wrapper, ASignalLetsTheCommandCleanUpAndThenTheFileIsFinished) {
  write("script", "trap 'sleep 0.2; echo cleaned; exit 3' INT TERM; touch ready; while :; do :; done");
  for (const std::string signal : {"INT", "TERM"}) {
    const Outcome outcome =
        run("rm -f ready;" + user() + "env --default-signal pgcollect r.pgdata sh script &" +
            wait_for("test -e ready") + "kill -" + signal + " $!; wait $!");
    EXPECT_EQ(std::pair(outcome.status, outcome.out), std::pair(3, std::string("cleaned\n")));
    EXPECT_THAT(run("pginfo r.pgdata").err, Not(HasSubstr("cut short")));
  }
}

TEST_P(Wrapper, CtrlCOnATerminalArrivesOnce) {
  write("script",
        "$SIG{INT} = sub { print qq(interrupt\\n); $n++ }; open F, '>ready'; sleep 1 until $n; sleep 1");
  const std::string screen = check("{" + wait_for("test -e ready") + "printf '\\003'; } |" + user() +
                                   "script -qec 'exec pgcollect r.pgdata -q perl script' /dev/null");
  EXPECT_THAT(screen, HasSubstr("interrupt"));
  EXPECT_EQ(screen.find("interrupt"), screen.rfind("interrupt"));
}

TEST_P(Wrapper, StoppingAndContinuingTheCommandDoesNotEndTheRecording) {
  check("gcc -O2 \"$PROGRAMS/named_work.c\" -o work");
  check(user() + "pgcollect r.pgdata sh -c 'echo $$ >pid; kill -STOP $$; ./work' &" +
        wait_for("grep -q 'State:.[Tt]' /proc/$(cat pid)/status") +
        "sleep 0.2; kill -CONT $(cat pid); wait $!");
  EXPECT_GT(stacks().through("main;work"), 10);
}

TEST_P(Wrapper, ATerminalShowsOneStatusLineThatStaysOutOfTheCommandsOutput) {
  const std::string command = "pgcollect r.pgdata sh -c \"sleep 0.5; echo output\"";
  const std::string screen =
      check(user() + "env TERM=xterm script -qec 'stty rows 20 cols 80; " + command + "' /dev/null");
  // With ptrace, a line that says so comes first.
  const size_t start = screen.find('\033');
  const std::string while_running = screen.substr(start, screen.find("output") - start);
  EXPECT_THAT(while_running, AllOf(HasSubstr("\033[1;19r"),
                                   ::testing::ContainsRegex("20H.*pgcollect: 0.[0-9] s, [0-9]+ sample"),
                                   Not(HasSubstr("\n"))));
  EXPECT_THAT(screen.substr(start + while_running.size()), HasSubstr("\033[r"));
  EXPECT_THAT(run(user() + command).err, Not(AnyOf(HasSubstr("\033"), HasSubstr("\r"))));
}

TEST_P(Wrapper, TheCommandStaysInTheCallersSessionAndGroup) {
  const std::string probe = " cut -d ' ' -f 5,6 /proc/self/stat";
  write("script", "pgcollect r.pgdata" + probe + ";" + probe);
  const std::vector<std::string> places = lines_of(check(user() + "sh script"));
  EXPECT_THAT(places, ElementsAre(places.at(1), places.at(0)));
}

TEST_P(Wrapper, ASignalToAllOfPgcollectsProcessesArrivesOnce) {
  write("script",
        "$SIG{USR2} = sub { print qq(signal\\n); $n++ }; open F, '>parent'; print F getppid; close F;"
        "sleep 1 until $n; sleep 1");
  EXPECT_EQ(check(user() + "pgcollect r.pgdata perl script &" + wait_for("test -s parent") +
                  "kill -USR2 $(cat parent); sleep 0.2; test $(cat parent) = $! || kill -USR2 $!; wait $!"),
            "signal\n");
}

TEST_P(Wrapper, KillingItLeavesNoCollectorBehind) {
  write("script", "echo $PPID >parent;" + wait_for("test -e stop") + "touch stopped");
  run(user() + "pgcollect r.pgdata sh script &" + wait_for("test -s parent && test -s r.pgdata") +
      "kill -KILL $!;" + wait_for("! grep -q 'State:.[RSD]' /proc/$(cat parent)/status") + "touch stop;" +
      wait_for("test -e stopped"));
  EXPECT_THAT(run("pginfo r.pgdata").err, HasSubstr("cut short"));
}

TEST_P(Wrapper, ABackgroundJobDrawsNoStatusLine) {
  EXPECT_THAT(
      check(user() + "env TERM=xterm script -qec \"sh -mc 'pgcollect r.pgdata sleep 0.5 & wait'\" /dev/null"),
      AllOf(HasSubstr("wrote r.pgdata"), Not(HasSubstr("\033"))));
}

INSTANTIATE_TEST_SUITE_P(Users, Wrapper, ::testing::Values("own", "ordinary", "traced"), test_name);

}  // namespace
}  // namespace profgrind::testing
