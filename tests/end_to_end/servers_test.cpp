// The kernel's functions, control groups, and waits that are frequent.
#include "formats/pgdata/pgdata_reader.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

class Servers : public PrivilegedTest {
 protected:
  void SetUp() override {
    PrivilegedTest::SetUp();
    if (!IsSkipped() && geteuid() != 0) {
      SKIP_BECAUSE("only root sees the kernel's functions and makes control groups");
    }
  }
  Replay stored() const {
    Replay replay;
    replay.recording = {};
    read_pgdata(read("r.pgdata"), replay.recording, replay);
    return replay;
  }
};

TEST_F(Servers, TheKernelsFunctionsAreStoredByNameAndNeverByAddress) {
  const std::string reads = " dd if=/dev/urandom of=/dev/null bs=1M count=60";
  check("pgcollect r.pgdata" + reads);
  EXPECT_EQ(stacks().through("vfs_read"), 0);
  check("pgcollect r.pgdata --kernel" + reads);
  EXPECT_GT(stacks().through("vfs_read"), count("samples") / 2);
  EXPECT_EQ(stacks("-d symbol --focus '[kernel]'").through("vfs_read"), stacks().through("vfs_read"));
  const CodeTables code = stored().recording.code;
  for (const Location& location : code.locations) EXPECT_LT(location.offset.value, uint64_t{1} << 32);
  EXPECT_THAT(run(as_ordinary_user() + "pgcollect nobody.pgdata --kernel" + reads).err,
              HasSubstr("the kernel's own functions are not shown"));
}

TEST_F(Servers, APerfDataGetsTheFunctionsOfItsOwnKernelOnly) {
  check("perf record -q -N -g -e cpu-clock -o perf.data dd if=/dev/urandom of=/dev/null bs=1M count=60");
  const Stacks own = folded("perf.data -d symbol");
  EXPECT_GT(own.through("vfs_read"), own.total() / 2);
  std::string bytes = read("perf.data");
  const std::string notes = read_file("/sys/kernel/notes");
  // The build id stands just before the name in perf's table, which comes last.
  const size_t build_id = bytes.rfind("[kernel.kallsyms]") - 24;
  ASSERT_NE(notes.find(bytes.substr(build_id, 16)), std::string::npos);
  bytes[build_id] ^= 1;
  write("other.data", bytes);
  const Stacks other = folded("other.data -d symbol");
  EXPECT_EQ(other.through("vfs_read"), 0);
  EXPECT_EQ(other.through("[kernel]"), own.through("[kernel]"));
}

THREADED_TEST(Servers, AControlGroupHasItsOwnTotalAndItsOldNewAndShortProcesses) {
  check("for name in old outside; do gcc -O2 -DWORK=$name \"$PROGRAMS/named_work.c\" -o $name; done");
  check("gcc -O2 -pthread \"$PROGRAMS/family.c\" -o moved");
  write("session", R"sh(
    group=$(findmnt -n -t cgroup2 -o TARGET | head -n 1)$(sed -n 's/^0:://p' /proc/self/cgroup)/profgrind-test-$$
    mkdir "$group" || exit 77
    trap 'wait; rmdir "$group"' EXIT
    export group
    used() { sed -n 's/^usage_usec //p' "$group/cpu.stat"; }
    mkfifo start finish
    sh -c 'echo $$ >"$group/cgroup.procs"; touch ready; read line <start; ./old; echo >finish' &
    until test -e ready; do sleep 0.01; done
    before=$(used)
    pgcollect r.pgdata --cgroup "$group" -- sh -c '
      echo >start; ./outside; read line <finish
      ./moved waiting & until test -e waiting; do sleep 0.01; done; echo $! >"$group/cgroup.procs"; touch go; wait
      echo $$ >"$group/cgroup.procs"; for i in $(seq 300); do /bin/true; done; sh -c "sleep 0.1; exit 7"; true' || exit
    echo "used $((($(used) - before) * 1000))"
  )sh");
  const Outcome outcome = run("sh session");
  if (outcome.status == 77) SKIP_BECAUSE("no control group can be made");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Stacks cpu = folded("r.pgdata -d symbol");
  const auto used = static_cast<double>(Stacks(outcome.out).total());
  EXPECT_NEAR(static_cast<double>(cpu.total()), used, used * 0.03 + 5e6);
  EXPECT_GT(cpu.through("old"), 0);
  EXPECT_GT(cpu.through("in_main"), 0);
  EXPECT_EQ(cpu.through("outside"), 0);
  EXPECT_GT(folded("r.pgdata --process true").total(), 20'000'000);
  const Recording recording = stored().recording;
  EXPECT_EQ(std::ranges::count(recording.processes, "true", &Process::name), 300);
}

TEST_F(Servers, AGroupThatIsMissingOrDeniedIsRefusedWithTheRemedy) {
  expect_failure("pgcollect --cgroup no/such/group", 125, "no control group");
  expect_failure("pgcollect --cgroup /tmp", 125, "no control group");
  expect_failure("pgcollect --cgroup /tmp -p 1", 2, "only one of");
}

TEST_F(Servers, EachProcessHasItsParentAndItsExitStatus) {
  // The status stays in /proc, since `sleep` never reaps its child.
  for (const std::string sampler : {"perf", "ptrace"}) {
    EXPECT_EQ(run("pgcollect r.pgdata --sampler " + sampler + " sh -c '(exit 7) & exec sleep 0.5'").status,
              0);
    const Recording recording = stored().recording;
    const auto child = std::ranges::find(recording.processes, 7, &Process::exit_status);
    ASSERT_NE(child, recording.processes.end()) << sampler;
    EXPECT_EQ(recording.processes[child->parent].pid, recording.info.pid);
    EXPECT_EQ(std::ranges::count(recording.processes, 0, &Process::exit_status), 1);
  }
}

TEST_F(Servers, AmongFrequentWaitsEachIsCountedAndLongOnesAreExact) {
  check("gcc -O2 -pthread \"$PROGRAMS/waits.c\" -o waits");
  const Stacks truth(check("pgcollect r.pgdata --off-cpu ./waits"));
  const Stacks time = folded("r.pgdata -d symbol --value wait");
  const Stacks number = folded("r.pgdata -d symbol --value waits");
  const auto paused = static_cast<double>(truth.values.at("paused"));
  EXPECT_NEAR(static_cast<double>(time.through("pauses_rarely")), paused, paused * 0.05);
  EXPECT_EQ(folded("r.pgdata -d symbol --value waits --focus '[sleeping]'").through("pauses_rarely"), 4);
  EXPECT_GT(number.total(), truth.values.at("requests"));
  EXPECT_LT(number.total(), truth.values.at("requests") * 4 + 1000);
  EXPECT_LT(time.through("[truncated]"), time.total() / 20);
  for (const auto& [kind, function] :
       {std::pair{"[lock]", "wants_lock"}, {"[sleeping]", "idles"}, {"[I/O]", "serves"}}) {
    const Stacks of_kind = folded(std::string("r.pgdata -d symbol --value wait --focus '") + kind + "'");
    EXPECT_GT(of_kind.through(function), 300'000'000) << kind;
  }
  EXPECT_EQ(folded("r.pgdata -d symbol --value wait --focus '[lock]'").through("idles"), 0);
}

}  // namespace
}  // namespace profgrind::testing
