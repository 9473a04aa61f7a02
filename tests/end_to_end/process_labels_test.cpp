// Telling the processes of a build or a server apart.
#include "model/process_labels.h"

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

TEST(ProcessLabels, ShowTheSourceFileAndTheRarestArguments) {
  Table<ProcessId, Process> processes;
  const auto add = [&](std::string name, std::vector<std::string> command) {
    processes.add({.name = std::move(name), .command = std::move(command)});
  };
  add("cc1", {"cc1", "-MMD", "out/a.d", "src/a.c", "-dumpbase", "a.c", "-o", "/tmp/ccX3fQ1a.s"});
  add("as", {"as", "--64", "-o", "a.o", "/tmp/ccX3fQ1a.s"});
  add("as", {"as", "--64", "-o", "b.o", "/tmp/cc9sLk2b.s"});
  add("rustc", {"rustc", "--crate-name", "one", "src/lib.rs", "-O"});
  add("rustc", {"rustc", "--crate-name", "two", "src/lib.rs", "-O"});
  add("postgres", {"postgres: checkpointer"});
  add("postgres", {"postgres: walwriter"});
  add("make", {"make", "-j2"});
  const Table<ProcessId, std::string> labels = distinguishing_arguments(processes);
  EXPECT_THAT(
      std::vector(labels.begin(), labels.end()),
      ElementsAre("src/a.c", "-o a.o", "-o b.o", "--crate-name one src/lib.rs", "--crate-name two src/lib.rs",
                  "postgres: checkpointer", "postgres: walwriter", ""));
}

using RecordedProcesses = LiveTest;

TEST_F(RecordedProcesses, AreListedAddedUpByProgramAndChosenByPattern) {
  check("gcc -O2 -pthread \"$PROGRAMS/family.c\" -o worker-1 && cp worker-1 worker-2 && touch go");
  record("sh -c './worker-1 red; ./worker-1 blue; ./worker-2; true'");
  const std::string workers = "-d symbol --process 'worker-.*' ";
  const Stacks by_command = stacks(workers + "--by command");
  EXPECT_THAT(by_command.roots(), ElementsAre("[command worker-1]", "[command worker-2]"));
  EXPECT_EQ(by_command.through("[command worker-1]"), stacks("-d symbol --process worker-1").total());
  EXPECT_THAT(stacks(workers + "--by process").roots(),
              IsSupersetOf({MatchesRegex(".process worker-1 [0-9]+: red."),
                            MatchesRegex(".process worker-1 [0-9]+: blue.")}));
  EXPECT_THAT(check("pgconvert r.pgdata --by process --no-arguments -f text -d symbol"),
              AllOf(HasSubstr("[process worker-1 "), Not(HasSubstr("blue"))));
  EXPECT_THAT(lines_of(check("pginfo r.pgdata")), Contains(MatchesRegex(".*% +[0-9]+ .* worker-1 blue")));
}

}  // namespace
}  // namespace profgrind::testing
