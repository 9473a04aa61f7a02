// pgcollect -p.
#include "formats/pgdata/pgdata_reader.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

class Attaching : public LiveTest {
 protected:
  // Leaves pgcollect running, as the job $!.
  static std::string attach(const std::string& command) {
    return command + " 2>log &" + wait_for("grep -q recording log || ! kill -0 $!");
  }
};

THREADED_TEST(Attaching, TakesAllThreadsAndFollowsChildren) {
  check("gcc -O2 -pthread \"$PROGRAMS/family.c\" -o family");
  check("./family ready & program=$!;" + wait_for("test -e ready") +
        attach("pgcollect r.pgdata -p $program") + "touch go; wait $!");
  for (const char* frames : {"thread_main;in_thread", "main;in_child", "main;in_main"}) {
    EXPECT_GT(stacks().through(frames), 5) << frames;
  }
  EXPECT_THAT(check("pginfo r.pgdata"), HasSubstr("./family ready"));
  EXPECT_EQ(count("unmapped_samples"), 0);
}

THREADED_TEST(Attaching, TakesSeveralProcessesAndEndsWithTheLastThoughItsChildLivesOn) {
  check("for name in a b; do gcc -O2 -DWORK=$name \"$PROGRAMS/named_work.c\" -o \"work $name\"; done");
  write("script", wait_for("test -e go") + "sleep 100 & echo $! >>children; sleep $2; exec \"./work $1\"");
  check("sh script a 0 & a=$!; sh script b 0.3 & b=$!;" + attach("pgcollect r.pgdata -p $a,$b") +
        "touch go; wait $! && kill $(cat children)");
  EXPECT_GT(stacks().through("a"), 10);
  EXPECT_GT(stacks().through("b"), 10);
}

TEST_F(Attaching, CatchesThreadsThatStartMeanwhileOnceEachUnderALowDescriptorLimit) {
  check("gcc -O2 -pthread \"$PROGRAMS/crowd.c\" -o crowd");
  const std::string user = as_ordinary_user();
  check(user + "./crowd 200 & program=$!;" + wait_for("test -e ready") +
        attach("prlimit --nofile=200 " + user + "pgcollect r.pgdata -F 997 -p $program") +
        "touch go; wait $!");
  EXPECT_EQ(count("threads"), 201);
  const auto attached = static_cast<double>(stacks().through("worker") + count("lost_samples"));
  record("-F 997 ./crowd 200");
  const auto launched = static_cast<double>(stacks().through("worker") + count("lost_samples"));
  EXPECT_GT(launched, 200);
  EXPECT_NEAR(attached, launched, launched * 0.3);
}

TEST_F(Attaching, TakesInTheDescendantsThatExistAndKnowsTheirCommands) {
  check("gcc -O2 \"$PROGRAMS/named_work.c\" -o work");
  write("child", "touch ready;" + wait_for("test -e go") + "./work --token=abc; true");
  for (const std::string option : {"--no-children", ""}) {
    check("rm -f ready go log; sh -c 'sh child; true' & program=$!;" + wait_for("test -e ready") +
          attach("pgcollect r.pgdata " + option + " -p $program") + "touch go; wait $!");
    EXPECT_EQ(stacks().through("work") > 10, option.empty());
    EXPECT_EQ(check("pginfo r.pgdata").find("left out") == std::string::npos, option.empty());
  }
  Replay replay;
  replay.recording = {};
  read_pgdata(read("r.pgdata"), replay.recording, replay);
  EXPECT_THAT(std::vector(replay.recording.processes.begin(), replay.recording.processes.end()),
              Contains(::testing::Field(&Process::command, ElementsAre("./work", "--token=***"))));
}

THREADED_TEST(Attaching, NeverSignalsItsTarget) {
  write("script",
        "$SIG{$_} = sub { die } for qw(INT TERM HUP CONT USR1); open F, '>ready'; sleep 1 until -e 'stop'");
  EXPECT_EQ(
      run("perl script & program=$!;" + wait_for("test -e ready") + attach("pgcollect r.pgdata -p $program") +
          "kill -INT $!; wait $! && pgcollect r.pgdata --duration 0.1 -p $program && touch stop && wait "
          "$program")
          .status,
      0);
  EXPECT_EQ(count("processes"), 1);
}

}  // namespace
}  // namespace profgrind::testing
