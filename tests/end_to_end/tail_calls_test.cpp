// Functions that have left the stack by a jump are put back, as far as that is certain.
#include <fmt/core.h>

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class TailCalls : public LiveTest {
 protected:
  // The stacks of `work` below this caller, without the time in interrupts.
  static std::set<std::string> to_work(const Stacks& found, const std::string& caller) {
    std::set<std::string> stacks = found.from(caller);
    std::erase_if(stacks, [](const std::string& stack) { return !stack.ends_with(";work"); });
    return stacks;
  }

  static void expect_proven_frames(const Stacks& found) {
    EXPECT_THAT(to_work(found, "chain"), ElementsAre("chain;dispatch;forward;work"));
    EXPECT_THAT(to_work(found, "two_chains"), ElementsAre("two_chains;either;work"));
    EXPECT_THAT(to_work(found, "one_chain_fits"), ElementsAre("one_chain_fits;one_fits;left;work"));
    EXPECT_THAT(to_work(found, "indirect_jump"), ElementsAre("indirect_jump;maybe_indirect;work"));
    EXPECT_THAT(to_work(found, "indirect_call"), ElementsAre("indirect_call;work"));
    EXPECT_THAT(to_work(found, "cycle"), ElementsAre("cycle;even;work"));
  }
};

TEST_F(TailCalls, AreRestoredWhereProvenWithoutDebugInformation) {
  for (const std::string build : {"gcc", "gcc -fPIC -fno-plt", "clang -fuse-ld=lld", "gcc -static"}) {
    SCOPED_TRACE(build);
    check(build + " -O2 \"$PROGRAMS/tail_calls.c\" -o p");
    record("./p");
    const Stacks found = stacks();
    expect_proven_frames(found);
    EXPECT_THAT(to_work(found, "through_library"),
                ElementsAre(::testing::StartsWith("through_library;qsort;qsort_r;")));
  }
}

TEST_F(TailCalls, AreFollowedThroughThePltOfALibrary) {
  check("gcc -O2 -fPIC -shared \"$PROGRAMS/tail_calls.c\" -o libp.so && gcc ./libp.so -o p");
  record("./p");
  expect_proven_frames(stacks());
}

TEST_F(TailCalls, AreRestoredInPerfData) {
  check("gcc -O2 \"$PROGRAMS/tail_calls.c\" -o p");
  check("perf record -q -N -e cpu-clock:u -F 1000 --call-graph dwarf,1024 -o p.data ./p");
  expect_proven_frames(folded("-d symbol p.data"));
}

TEST_F(TailCalls, AreAtTheLineOfTheirJumpOrAtNone) {
  check("gcc -O2 -g \"$PROGRAMS/tail_calls.c\" -o p");
  record("./p");
  check("pgconvert r.pgdata r.pb.gz && go tool pprof -symbolize=none -traces -lines r.pb.gz >traces");
  const std::string traces = read("traces");
  for (const std::string name : {"dispatch", "forward"}) {
    const uint32_t line = marked_line("tail_calls.c", name + "'s jump");
    EXPECT_THAT(traces, ::testing::ContainsRegex(fmt::format(" {} [^\n]*tail_calls.c:{}\n", name, line)));
  }
  EXPECT_THAT(traces, ::testing::ContainsRegex(" either [^\n]*tail_calls.c\n"));
}

}  // namespace
}  // namespace profgrind::testing
