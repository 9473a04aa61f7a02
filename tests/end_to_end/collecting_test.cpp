// pgcollect as a command: statuses, failures, and files that change while they run.
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Collecting : public LiveTest {
 protected:
  void build_work() const { check("gcc -O2 -g \"$PROGRAMS/named_work.c\" -o work"); }
};

TEST_F(Collecting, LeavesTheProgramsOutputAloneAndSaysWhatToRunNext) {
  build_work();
  const Outcome outcome = run("echo in | pgcollect -s r.pgdata -F 500 sh -c './work; cat; echo $0' -F");
  EXPECT_EQ(outcome.out, "in\n-F\n");
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("samples of cpu-clock at 500 Hz"), HasSubstr("whole stacks, 0 lost"),
                    HasSubstr("pgconvert r.pgdata r.grind && kcachegrind r.grind")));
  EXPECT_EQ(folded("r.pgdata").through("work"), stacks().through("work") * 2'000'000);
  EXPECT_EQ(run("pgcollect r.pgdata -q ./work").err, "");
}

TEST_F(Collecting, AFirstWordThatNamesAProgramIsTheCommand) {
  for (const auto& [words, file] : std::map<std::string, std::string>{{"echo -o x", "profile.pgdata"},
                                                                      {"-q -- echo -o x", "profile.pgdata"},
                                                                      {"-o a echo -o x", "a"},
                                                                      {"b -q echo -o x", "b"},
                                                                      {"env -- echo -o x", "env"}}) {
    EXPECT_EQ(check("pgcollect " + words), "-o x\n") << words;
    EXPECT_THAT(check("pginfo " + file + " && rm " + file), HasSubstr(" echo -o x\n")) << words;
  }
  expect_failure("pgcollect -g true", 2, "always recorded");
  expect_failure("pgcollect --call-graph dwarf true", 2, "always recorded");
  expect_failure("pgcollect record true", 2, "no subcommand");
}

TEST_F(Collecting, ExitsAsAShellWould) {
  write("data", "not a program");
  EXPECT_EQ(run("pgcollect r.pgdata sh -c 'exit 7'").status, 7);
  EXPECT_EQ(run("pgcollect r.pgdata sh -c 'kill -TERM $$'").status, 143);
  EXPECT_EQ(run("pgcollect r.pgdata ./data").status, 126);
  EXPECT_EQ(run("pgcollect r.pgdata no-such-command").status, 127);
  EXPECT_EQ(run("pgcollect no/such/directory true").status, 125);
  EXPECT_EQ(run("pgcollect r.pgdata -p 2147483647").status, 125);
}

TEST_F(Collecting, ACommandThatCannotRunCostsNoEarlierRecording) {
  check("pgcollect old.pgdata true");
  const std::string precious = read("old.pgdata");
  EXPECT_EQ(run("pgcollect old.pgdata no-such-command").err,
            "pgcollect: no-such-command: command not found\n");
  EXPECT_EQ(read("old.pgdata"), precious);
  EXPECT_EQ(run("pgcollect new.pgdata no-such-command; test -e new.pgdata").status, 1);
}

TEST_F(Collecting, AFailedWriteIsReportedAndTheCommandRunsToItsEnd) {
  const Outcome outcome = run("pgcollect /dev/full sh -c 'sleep 0.2; echo done'");
  EXPECT_EQ(outcome.status, 125);
  EXPECT_EQ(outcome.out, "done\n");
  EXPECT_EQ(outcome.err, "pgcollect: /dev/full: cannot write: No space left on device\n");
}

TEST_F(Collecting, AnEmptyProfileIsExplained) {
  const Outcome outcome = run("pgcollect r.pgdata -F 1 sleep 0.5");
  EXPECT_THAT(outcome.err, HasSubstr("no samples: the program slept"));
  EXPECT_THAT(run("pgconvert r.pgdata").err, HasSubstr("no samples: the program slept"));
}

TEST_F(Collecting, NeverOverwritesWhatIsNoRecording) {
  write("notes", "precious");
  const Outcome outcome = run("pgcollect notes echo ran");
  EXPECT_EQ(std::pair(outcome.status, outcome.out), std::pair(2, std::string()));
  EXPECT_THAT(outcome.err, HasSubstr("notes is not a .pgdata recording"));
  EXPECT_EQ(read("notes"), "precious");
}

TEST_F(Collecting, AFullDiskLeavesTheChunksBeforeIt) {
  // Each round of Perl adds new stacks, until the file has reached its limit.
  write("script",
        "while test $(wc -c <r.pgdata) -lt 8192; do perl -e '@a = sort map { rand } 1..200000'; done");
  const Outcome outcome = run("prlimit --fsize=8192 pgcollect r.pgdata -F 300 sh script");
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, HasSubstr("r.pgdata: cannot write"));
  EXPECT_THAT(run("pginfo r.pgdata").err, HasSubstr("cut short"));
  EXPECT_GT(stacks().through("perl_run"), 10);
}

TEST_F(Collecting, AKilledCollectorLeavesWhatItHadFlushed) {
  run("pgcollect r.pgdata sh -c 'while test ! -e stop; do i=0; while [ $i -lt 9999 ]; do i=$((i+1)); done; "
      "done' &" +
      wait_for("pginfo r.pgdata >/dev/null") + "kill -KILL $!; touch stop; sleep 0.3");
  EXPECT_THAT(run("pginfo r.pgdata").err, HasSubstr("cut short"));
  EXPECT_GT(stacks().total(), 0);
}

TEST_F(Collecting, EverySampleIsCountedWhenTheRingsOverflow) {
  // With the collector stopped, a ring holds 128 samples at most.
  write("script", "kill -STOP $PPID; ./work; ./work; ./work; ./work; ./work; ./work; kill -CONT $PPID");
  build_work();
  const Outcome outcome = run("pgcollect r.pgdata -s -F 2000 sh script");
  EXPECT_THAT(outcome.err, HasSubstr("samples lost"));
  EXPECT_GT(count("lost_samples"), 0);
  EXPECT_EQ(count("lost_events"), 0);
  const double due = static_cast<double>(count("cpu_time_ns")) / 500'000;
  EXPECT_NEAR(static_cast<double>(count("samples") + count("lost_samples")), due, due * 0.3);
}

TEST_F(Collecting, AProgramThatIsOverwrittenBetweenRunsKeepsItsBuildsApart) {
  // The last kind of build is too large to be copied into memory.
  for (const std::string flags :
       {"", "-Wl,--build-id=none", "-Wl,-z,max-page-size=0x200000,-z,separate-code"}) {
    check(
        "for name in a b; do gcc -O2 -DWORK=work_$name -Wl,-rpath,/$name \"$PROGRAMS/named_work.c\" -o "
        "$name " +
        flags + "; done");
    record("sh -c 'for name in a b a; do cp $name p; ./p; touch p; done'");
    const Stacks found = stacks();
    EXPECT_GT(found.through("work_a"), found.through("work_b")) << flags;
    EXPECT_GT(found.through("work_b"), 10) << flags;
    EXPECT_GT(found.through("work_a") + found.through("work_b"), found.total() * 8 / 10) << flags;
  }
}

TEST_F(Collecting, MessagesNeverLandInTheRecording) {
  check("pgcollect r.pgdata -F 1000000 true 2>&-");
  EXPECT_THAT(run("pginfo r.pgdata").err, Not(HasSubstr("r.pgdata")));
}

TEST_F(Collecting, AProgramThatIsDeletedWhileItRunsIsNamed) {
  build_work();
  const std::string user = as_ordinary_user();
  check(user + "pgcollect r.pgdata sh -c 'exec 3<work; rm work; exec /proc/self/fd/3'");
  EXPECT_GT(stacks().through("main;work"), 10);
}

TEST_F(Collecting, ALibraryThatIsDeletedOnLoadingIsReadFromMemory) {
  check(
      "gcc -O2 -shared -fPIC \"$PROGRAMS/named_work.c\" -o gone.so && gcc -O2 \"$PROGRAMS/plugin_host.c\" -o "
      "host");
  const std::string user = as_ordinary_user();
  check(user + "pgcollect r.pgdata sh -c 'exec 3<gone.so; rm gone.so; exec 4<&3; ./host /proc/self/fd/4'");
  EXPECT_GT(stacks().through("main;main [gone.so];work"), 10);
}

TEST_F(Collecting, AProgramInAContainerIsNamedFromItsOwnFile) {
  const std::string container = "unshare --user --map-root-user --mount --pid --fork ";
  if (run(container + "true").status != 0) SKIP_BECAUSE("user namespaces are denied");
  check(
      "mkdir app && gcc -O2 -DWORK=outside \"$PROGRAMS/named_work.c\" -o app/work &&"
      "gcc -O2 -DWORK=inside \"$PROGRAMS/named_work.c\" -o image");
  record(container + "sh -c 'mount -t tmpfs none app && cp image app/work && app/work'");
  EXPECT_GT(stacks("").through("main;inside"), 10);
  EXPECT_EQ(stacks("").through("outside"), 0);
}

using Denied = CommandTest;

TEST_F(Denied, BothRemediesAreGivenAndTheCommandIsNotRun) {
  check(
      "gcc \"$PROGRAMS/deny_perf.c\" -o deny && gcc -DDENIED=SYS_ptrace \"$PROGRAMS/deny_perf.c\" -o "
      "deny_ptrace");
  expect_failure("./deny pgcollect r.pgdata --sampler perf echo ran", 125, "--cap-add PERFMON");
  for (const char* remedy : {"--cap-add PERFMON", "--cap-add SYS_PTRACE"}) {
    // LeakSanitizer needs ptrace too.
    expect_failure("ASAN_OPTIONS=detect_leaks=0 ./deny ./deny_ptrace pgcollect r.pgdata echo ran", 125,
                   remedy);
  }
}

TEST_F(Denied, WhereNoCpuHasPerfEventsTheOtherSamplerIsUsed) {
  check("gcc -O2 -shared -fPIC -DNO_DEVICE \"$PROGRAMS/old_kernel.c\" -o sandbox.so");
  const std::string sandbox = "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./sandbox.so ";
  expect_failure(sandbox + "pgcollect r.pgdata --sampler perf echo ran", 125, "gVisor");
  EXPECT_THAT(run(sandbox + "pgcollect r.pgdata true").err, HasSubstr("sampling with ptrace"));
}

TEST_F(Denied, TheDemoProfilesTheRealProgram) {
  check(
      "gcc \"$PROGRAMS/deny_perf.c\" -o deny && mkdir demo && g++ -std=c++20 -O1 -g "
      "\"$SOURCE/demo/words.cpp\" -o demo/words && "
      "ln -s \"$(dirname \"$(command -v pgcollect)\")\" bin");
  const Outcome outcome = run("./deny \"$SOURCE/scripts/demo\" .");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("sampling with ptrace"));
  EXPECT_THAT(outcome.out, HasSubstr("count_words"));
  EXPECT_GT(CallgrindFile(read("demo/words.grind")).inclusive_costs().at("main"), 0);
}

}  // namespace
}  // namespace profgrind::testing
