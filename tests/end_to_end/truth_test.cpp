// Recordings with default options, held to what the program measured of itself with the kernel's CPU clocks.
#include <cmath>

#include "formats/pgdata/pgdata_reader.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

// The parameter says who records, and on which kernel.
class Truth : public LiveTest, public ::testing::WithParamInterface<std::string> {
 protected:
  void profile(const std::string& choice) {
    check("gcc -O2 -pthread \"$PROGRAMS/known_shares.c\" -o program");
    std::string prefix = GetParam().starts_with("ordinary") ? as_ordinary_user() : "";
    if (GetParam() == "traced") prefix = without_perf_events();
    if (GetParam().ends_with("old kernel")) {
      check("gcc -O2 -shared -fPIC \"$PROGRAMS/old_kernel.c\" -o old.so");
      prefix += "env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./old.so ";
    }
    // On one CPU, a thread hands over directly to its child.
    truth = Stacks(check(prefix +
                         "pgcollect r.pgdata -- taskset -c $(awk '/Cpus_allowed_list/ { print $2 + 0 }' "
                         "/proc/self/status) ./program " +
                         choice));
    cpu = folded("r.pgdata -d symbol");
  }

  double true_time(const std::string& name) const { return static_cast<double>(truth.values.at(name)); }
  double time_in(const std::string& frames) const { return static_cast<double>(cpu.through(frames)); }
  void expect_true_total() const {
    EXPECT_NEAR(static_cast<double>(cpu.total()), true_time("total"), true_time("total") * 0.03);
  }
  // Four and a half standard deviations of a share among the samples of so much CPU time.
  double binomial_margin(double share, double nanoseconds) const {
    return 4.5 *
           std::sqrt(share * (1 - share) / (nanoseconds / 1e9 * static_cast<double>(count("frequency_hz"))));
  }
  void expect_true_share_of_second() const {
    const double share = true_time("second") / true_time("total");
    EXPECT_NEAR(time_in("second") / static_cast<double>(cpu.total()), share,
                binomial_margin(share, true_time("total")));
  }

  Stacks truth;
  Stacks cpu;
};

TEST_P(Truth, AThreadThatStartsShortThreadsOrProcessesKeepsItsSamplesAndTheyGetTheirs) {
  for (const char* choice : {"threads", "processes"}) {
    SCOPED_TRACE(choice);
    profile(choice);
    expect_true_total();
    expect_true_share_of_second();
    EXPECT_GT(time_in("first"), true_time("second") * 0.6);
    EXPECT_GT(time_in("short_work"), 0);
  }
}

TEST_P(Truth, TimeInTheKernelIsPartOfTheTotal) {
  profile("reads");
  expect_true_total();
  expect_true_share_of_second();
  const double in_kernel = true_time("first") - true_time("second");
  EXPECT_GT(time_in("[kernel]"), in_kernel * 0.6);
  if (cpu.through("read;[kernel]") == 0) {
    EXPECT_THAT(check("pginfo r.pgdata"), HasSubstr("has no calling stacks"));
  }
}

INSTANTIATE_TEST_SUITE_P(Users, Truth, ::testing::Values("caller", "ordinary", "ordinary on an old kernel"),
                         test_name);

class CallersTruth : public Truth {};

TEST_P(CallersTruth, KnownSharesHoldToABinomialBoundInALongRun) {
  profile("long");
  expect_true_total();
  expect_true_share_of_second();
  EXPECT_LT(time_in("[unsampled]"), true_time("total") * 0.03);
}

TEST_P(CallersTruth, TheRateDoesNotLockOntoPeriodicWork) {
  profile("periodic");
  const double both = time_in("early") + time_in("late");
  const double share = true_time("early") / (true_time("early") + true_time("late"));
  // Successive samples are only 3 µs apart in phase, so no binomial bound holds. A locked rate gives 0 or 1.
  EXPECT_NEAR(time_in("early") / both, share, 0.15);
}

TEST_P(CallersTruth, ARenamedProcessIsOneProcessWithAllOfItsThreads) {
  profile("renamed");
  for (const std::string name : {"server", "program"}) {
    EXPECT_EQ(folded("r.pgdata -d symbol --process " + name).through("second"), cpu.through("second"));
  }
  EXPECT_THAT(folded("r.pgdata -d symbol --focus second --by process").roots(),
              ElementsAre(::testing::StartsWith("[process server ")));
}

class TracedTruth : public Truth {};

TEST_P(TracedTruth, SharesAndSystemCallsAreRightWithoutPerfEvents) {
  for (const char* choice : {"long", "reads"}) {
    SCOPED_TRACE(choice);
    profile(choice);
    expect_true_total();
    expect_true_share_of_second();
  }
  EXPECT_GT(time_in("read;[kernel]"), (true_time("first") - true_time("second")) * 0.5);
}

INSTANTIATE_TEST_SUITE_P(Users, TracedTruth, ::testing::Values("traced"), test_name);
INSTANTIATE_TEST_SUITE_P(Users, CallersTruth, ::testing::Values("caller"), test_name);

class Safety : public LiveTest {};

TEST_F(Safety, PausesAndLostSamplesAreNotUnsampledTime) {
  check("gcc -O2 \"$PROGRAMS/named_work.c\" -o work");
  check("pgcollect r.pgdata --paused sh -c './work; ./work; kill -USR1 $PPID; sleep 0.2; ./work'");
  EXPECT_LT(folded("r.pgdata").through("[unsampled]"), folded("r.pgdata").total() / 4);
  check(
      "pgcollect r.pgdata -F 2000 sh -c 'kill -STOP $PPID; for i in 1 2 3 4 5 6; do ./work; done; kill -CONT "
      "$PPID'");
  const Stacks cpu = folded("r.pgdata");
  EXPECT_GT(cpu.through("[lost]"), 0);
  EXPECT_LE(cpu.through("[lost]"), count("lost_samples") * 500'000);
  EXPECT_LT(cpu.through("[unsampled]"), cpu.total() / 10);
}

TEST_F(Safety, ARecordingIsPrivateAndHoldsNoPassword) {
  check("umask 0; SUDO_UID=1234 SUDO_GID=567 pgcollect r.pgdata true --password=hunter2");
  EXPECT_THAT(check("pginfo r.pgdata"), AllOf(HasSubstr("--password="), Not(HasSubstr("hunter2"))));
  Recording stored;
  Replay samples;
  read_pgdata(read("r.pgdata"), stored, samples);
  EXPECT_THAT(stored.info.command, ElementsAre("true", "--password=***"));
  for (const Process& process : stored.processes) {
    EXPECT_THAT(process.command, Not(Contains(HasSubstr("hunter2"))));
  }
  EXPECT_EQ(check("stat -c '%a %u %g' r.pgdata"),
            geteuid() == 0 ? "600 1234 567\n" : check("echo 600 $(id -u) $(id -g)"));
}

TEST_F(Safety, ProgramsThatHaveEndedAreClosed) {
  // Each program is too large to be copied into memory.
  write("script", R"(for i in $(seq 80); do cp work w$i; ./w$i; rm -f w$((i - 5)); done; rm w[0-9]*; sleep 0.5
                     ls -l /proc/$PPID/fd | grep -c deleted >count; true)");
  write("work.c",
        "char big[2 << 20] = {1}; int main(void) { for (volatile int i = 0; i < 3000000; ++i) {} }");
  check("gcc -O2 work.c -o work && prlimit --nofile=64 pgcollect r.pgdata --no-kernel sh script");
  EXPECT_EQ(read("count"), "0\n");
  EXPECT_EQ(count("unreadable_binary"), 0);
  EXPECT_GT(count("whole_stacks"), count("samples") * 95 / 100);
}

TEST_F(Safety, WaitsAreFoundInATimeNamespace) {
  const std::string shifted = "unshare --time --fork --monotonic 5000 ";
  if (run(shifted + "true").status != 0) SKIP_BECAUSE("time namespaces are denied");
  check(shifted + "pgcollect r.pgdata --off-cpu sleep 0.3");
  EXPECT_GT(folded("r.pgdata --value wait").total(), 290'000'000);
}

TEST_F(Safety, AProcessThatHasExitedIsNoPermissionProblem) {
  const std::string user = as_ordinary_user();
  // The shell becomes `sleep`, which never reaps its child.
  const Outcome outcome = run(user + "sh -c 'sleep 0.1 & echo $! >pid; exec sleep 9' & parent=$!;" +
                              wait_for("grep -q zombie /proc/$(cat pid)/status") + user +
                              "pgcollect r.pgdata -p $(cat pid); kill $parent");
  EXPECT_THAT(outcome.err, HasSubstr("has ended"));
}

}  // namespace
}  // namespace profgrind::testing
