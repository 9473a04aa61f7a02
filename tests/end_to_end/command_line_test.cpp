// pgconvert and pginfo as commands, on the recording that every later release must still read.
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class CommandLine : public CommandTest {
 protected:
  void SetUp() override { check("cp \"$SOURCE/tests/fixtures/version-1.pgdata\" r.pgdata"); }
};

TEST_F(CommandLine, FormatVersion1OpensWhole) {
  EXPECT_EQ(check("pgconvert r.pgdata -d symbol -f folded"),
            check("cat \"$SOURCE/tests/fixtures/version-1.folded\""));
  EXPECT_EQ(run("pginfo r.pgdata").err, "");
}

TEST_F(CommandLine, FormatVersion1OpensWholeWithSeveralEventsAndAnOverview) {
  check("cp \"$SOURCE\"/tests/fixtures/version-1-waits.* .");
  EXPECT_EQ(check("pgconvert version-1-waits.pgdata -d symbol --all-values"), read("version-1-waits.folded"));
  EXPECT_EQ(count("samples", "version-1-waits.pgdata"), count("samples", "version-1-waits.folded"));
}

TEST_F(CommandLine, FormatVersion2OpensWholeWithProcessesWaitsAndKernelFunctions) {
  check("cp \"$SOURCE\"/tests/fixtures/version-2.* .");
  EXPECT_EQ(check("pgconvert version-2.pgdata -d symbol --by process --all-values"),
            read("version-2.folded"));
  EXPECT_EQ(count("samples", "version-2.pgdata"), count("samples", "version-2.folded"));
}

TEST_F(CommandLine, TheCountsAddUp) {
  EXPECT_EQ(count("samples"), count("whole_stacks") + count("truncated_stacks") + count("unmapped_samples"));
  EXPECT_EQ(count("truncated_stacks"), stacks().through("[truncated]"));
  for (const std::string options :
       {"-d object", "-d object -m callgraph", "-d symbol", "-d symbol -m flat", "", "-i"}) {
    EXPECT_EQ(stacks(options).total(), count("samples")) << options;
    EXPECT_EQ(callgrind(options).total, count("samples")) << options;
  }
  EXPECT_GT(std::stoi(check("pginfo callgraph r.pgdata | sed -n 's/^entries//p'")), count("entries"));
}

TEST_F(CommandLine, TheWeightedValueIsTheDefault) {
  CallgrindFile file(check("pgconvert r.pgdata -d symbol"));
  EXPECT_EQ(file.header["events"], "cpu Samples");
  EXPECT_EQ(file.total, count("samples") * 1'000'000);
  EXPECT_THAT(file.header["cmd"], HasSubstr("sh -c"));
}

TEST_F(CommandLine, FlatModeHasNoCalls) {
  EXPECT_EQ(stacks("-d symbol -m flat").values, stacks().self_costs());
  EXPECT_THAT(check("pgconvert r.pgdata -d object"), Not(HasSubstr("calls=")));
  EXPECT_THAT(stacks("-d object -m callgraph").values, Each(::testing::Key(Not(HasSubstr("tree;tree")))));
}

TEST_F(CommandLine, TheTableHasSelfAndInclusiveCosts) {
  const std::string table = check("pgconvert r.pgdata -d symbol -f text --value samples --top 0");
  EXPECT_THAT(lines_of(table),
              Contains(::testing::MatchesRegex(" +0 +0.00% +" + std::to_string(stacks().through("even")) +
                                               " +[0-9.]+% +tree +even")));
  EXPECT_THAT(lines_of(check("pgconvert r.pgdata -d symbol -f text --top 1 | sed '1,/^$/d'")).at(1),
              ::testing::EndsWith("leaf"));
}

TEST_F(CommandLine, FilesPipesAndExtensionsGiveTheSameBytes) {
  check("pgconvert r.pgdata a.grind && pgconvert - - <r.pgdata >b.grind && pgconvert r.pgdata c.folded");
  EXPECT_EQ(read("a.grind"), read("b.grind"));
  EXPECT_EQ(read("c.folded"), check("pgconvert --format=folded r.pgdata"));
}

TEST_F(CommandLine, BadInputGetsOneLineAndAStatus) {
  write("empty", "");
  write("text", "hello, world\n");
  check(
      "mkdir directory && head -c 20 r.pgdata >stub && { head -c 8 r.pgdata; printf '\\11\\0\\0\\0'; } "
      ">future");
  for (const std::string program : {"pgconvert ", "pginfo "}) {
    expect_failure(program + "missing", 1, "missing: cannot read: No such file");
    expect_failure(program + "empty", 1, "empty: the file is empty");
    expect_failure(program + "text", 1, "text: unknown format; as folded stacks, line 1");
    expect_failure(program + "/dev/zero", 1, "unknown format");
    expect_failure(program + "directory", 1, "Is a directory");
    expect_failure(program + "stub", 1, "cut short after byte 12");
    expect_failure(program + "future", 1, "format version 9");
    expect_failure(program + "r.pgdata --nonsense", 2, "--nonsense");
    expect_failure(program, 2, "--help");
  }
  expect_failure("pginfo sideways r.pgdata", 2, "flat or callgraph");
  expect_failure("pgconvert r.pgdata -d lines", 2, "object|symbol|source");
  expect_failure("pgconvert r.pgdata -d symbol -i", 2, "-i needs -d source");
  expect_failure("pgconvert r.pgdata --value cycles", 2, "cpu and samples");
  expect_failure("pgconvert r.pgdata --source-map /old", 2, "OLD=NEW");
  expect_failure("pgconvert r.pgdata --debug-dir missing", 1, "No such file");
  expect_failure("pgcollect", 2, "name a command");
  expect_failure("pgcollect out.pgdata", 2, "add a command");
  expect_failure("pgcollect out.pgdata -F 0 true", 2, "--frequency");
  expect_failure("pgcollect out.pgdata -p one", 2, "process ids");
  expect_failure("pgcollect out.pgdata -p 1 true", 2, "not both");
}

TEST_F(CommandLine, AFailedWriteLosesNothing) {
  expect_failure("pgconvert r.pgdata -d symbol /dev/full", 1, "No space left");
  expect_failure("pginfo r.pgdata >/dev/full", 1, "No space left");
  const std::string earlier = check("pgconvert r.pgdata -d symbol -f text | tee old.grind");
  expect_failure("trap '' XFSZ; ulimit -f 1; pgconvert r.pgdata -d symbol old.grind", 1, "File too large");
  EXPECT_EQ(read("old.grind"), earlier);
}

TEST_F(CommandLine, SwappedArgumentsOverwriteNeitherRecordingNorProgram) {
  expect_failure("pgconvert r.pgdata ./r.pgdata", 2, "is a recording");
  expect_failure("cp /bin/true program && pgcollect ./program -- true", 2, "is a program");
  expect_failure("pgconvert r.pgdata program", 2, "is a program");
  EXPECT_EQ(run("cmp /bin/true program && pginfo r.pgdata").status, 0);
}

TEST_F(CommandLine, EveryProgramHasHelpAndAVersion) {
  for (const std::string program : {"pgcollect", "pgconvert", "pginfo"}) {
    EXPECT_THAT(check(program + " -h"), HasSubstr("Usage: " + program));
    EXPECT_THAT(check(program + " --version"), ::testing::MatchesRegex(program + " .profgrind. [0-9.]+\n"));
  }
}

}  // namespace
}  // namespace profgrind::testing
