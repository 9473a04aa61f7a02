// The ptrace sampler, for an ordinary user to whom perf events are denied.
#include <fmt/core.h>

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Tracing : public LiveTest {
 protected:
  void build(const std::string& compiler = "gcc") const {
    check(compiler + " -O2 -pthread \"$PROGRAMS/sensitive.c\" -o program");
  }
  std::string trace(const std::string& arguments) const {
    return check(without_perf_events() + "pgcollect r.pgdata " + arguments);
  }
  // Shell code that attaches to $program, and leaves pgcollect running as $!.
  std::string attach() const {
    return "rm -f log;" + without_perf_events() + "pgcollect r.pgdata -p $program 2>log &" +
           wait_for("grep -q recording log || ! kill -0 $!");
  }
};

TEST_F(Tracing, NoSystemCallIsCutShortOrInterrupted) {
  build();
  EXPECT_EQ(trace("./program transfers"), "0\n");
  EXPECT_GT(stacks().through("[kernel]"), 10);
  EXPECT_EQ(trace("./program waits"), "0\n");
}

THREADED_TEST(Tracing, SignalsArriveOnceAndInOrderAndThreadsThatBlockThemAreSampled) {
  build();
  EXPECT_EQ(trace("./program signals"), "0\n");
  EXPECT_GT(stacks().through("blocks_signals"), 5);
}

TEST_F(Tracing, AStackOfMegabytesIsWhole) {
  build();
  trace("./program 32000");
  EXPECT_GT(count("samples"), 0);
  EXPECT_GE(count("whole_stacks"), count("samples") - 1);
  EXPECT_GT(folded("r.pgdata -d symbol -m flat").through("descend"), 100'000'000);
  EXPECT_THAT(run("pgcollect r.pgdata ./program 1000").err, HasSubstr("--sampler ptrace"));
}

TEST_F(Tracing, DeepStacksKeepTheirShareThoughTheyAreSampledLessOften) {
  build();
  trace("./program depths");
  const Stacks cpu = folded("r.pgdata -d symbol");
  EXPECT_NEAR(static_cast<double>(cpu.through("deep_quarter")) / static_cast<double>(cpu.total()), 0.25,
              0.09);
}

TEST_F(Tracing, SignalsDoNotPileUpInAThreadThatBlocksThem) {
  build();
  EXPECT_EQ(check(as_ordinary_user() +
                  "pgcollect r.pgdata --sampler ptrace prlimit --sigpending=100 ./program blocked"),
            "0\n");
}

TEST_F(Tracing, AnAttachmentIsNotSuspendedAndKeepsItsTotalWhenTheProgramEnds) {
  build();
  // Job control gives pgcollect a process group that the kernel would suspend.
  write("script",
        "set -m; ./program depths & program=$!; pgcollect r.pgdata --sampler ptrace -p $program 2>log &" +
            wait_for("grep -q recording log") + "kill -TSTP $!; wait $program && wait $!");
  check("bash script");
  EXPECT_GT(count("cpu_time_ns"), 1'000'000'000);
}

TEST_F(Tracing, AThirtyTwoBitProgramIsSampled) {
  build("i686-linux-gnu-gcc -static");
  EXPECT_EQ(trace("./program 3"), "0\n");
  EXPECT_GT(stacks().through("main;descend;descend;descend;descend"), 20);
}

TEST_F(Tracing, TheProgramRunsOnWheneverTheCollectorIsKilled) {
  build();
  const std::string user = as_ordinary_user();
  std::string script = user + "./program churn >out & program=$!;" + wait_for("test -e ready");
  for (int round = 0; round < 15; ++round) {
    script += attach() + fmt::format("sleep 0.0{:02}; kill -KILL $!; wait $!;", round) +
              wait_for("grep -q 'TracerPid:.0' /proc/$program/status");
  }
  EXPECT_EQ(check(script + "touch stop; wait $program; cat out"), "0\n");
}

THREADED_TEST(Tracing, NothingIsLeftAfterDetaching) {
  check("gcc -O2 \"$PROGRAMS/shares.c\" -o shares && mkfifo input");
  const std::string state =
      "grep -E '^(Sig[BIC]|TracerPid)' /proc/$program/status; cat /proc/$program/timers;";
  const std::string user = as_ordinary_user();
  const Outcome outcome = run(user + "./shares ready <>input & program=$!;" +
                              wait_for("test -e ready && grep -q sleeping /proc/$program/status") + "{ " +
                              state + "} >before;" + attach() + wait_for("grep -q ID /proc/$program/timers") +
                              "kill -TERM $!; wait $!; { " + state + "} >after; echo >input; wait $program");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(read("after"), read("before"));
}

THREADED_TEST(Tracing, WaitsHaveWholeStacksAlsoWithFramePointers) {
  check("gcc -O2 -fno-omit-frame-pointer \"$PROGRAMS/shares.c\" -o shares");
  trace("--off-cpu ./shares");
  EXPECT_NEAR(static_cast<double>(folded("r.pgdata -d symbol --value wait").through("main;sleeps")), 500e6,
              100e6);
  EXPECT_NEAR(static_cast<double>(folded("r.pgdata -d symbol").through("main;reads")), 300e6, 60e6);
}

TEST_F(Tracing, TheFramePointerOfABlockedThreadIsRecoveredInEveryKindOfFrame) {
  check("gcc -O2 -fno-omit-frame-pointer \"$PROGRAMS/blocked_frames.c\" -o blocked");
  trace("--off-cpu ./blocked");
  const auto waits = folded("r.pgdata -d symbol --value wait");
  for (const std::string function :
       {"plain", "with_pushed_arguments", "in_switch", "realigned", "with_alloca", "realigned_with_alloca"}) {
    EXPECT_GT(waits.through("main;outer;" + function + ";syscall"), 0) << function;
  }
}

TEST_F(Tracing, ProgramsThatTracingWouldHarmAreLetGo) {
  write("debugger.c",
        "#include <sys/ptrace.h>\nint main(void) { return ptrace(PTRACE_TRACEME, 0, 0, 0) != 0; }");
  write("plain.c", "int main(void) { return 0; }");
  check("gcc debugger.c -o debugger && gcc -fsanitize=leak plain.c -o checked");
  for (const auto& [command, reason] : std::map<std::string, std::string>{
           {"./debugger", "uses ptrace"}, {"./checked", "LeakSanitizer"}, {"./deny true", "seccomp"}}) {
    trace(command);
    EXPECT_THAT(check("pginfo r.pgdata"), HasSubstr(reason));
  }
}

TEST_F(Tracing, ASetUserIdProgramKeepsItsPrivileges) {
  if (geteuid() != 0) SKIP_BECAUSE("only root can make the program");
  const std::string user = as_ordinary_user();
  // It becomes an unused user, not root.
  check("cp \"$(command -v id)\" who && chown 65533 who && chmod 4755 who");
  EXPECT_EQ(check(user + "pgcollect r.pgdata --sampler ptrace ./who -u"), check(user + "./who -u"));
}

}  // namespace
}  // namespace profgrind::testing
