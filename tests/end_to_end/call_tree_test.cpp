// Programs with known call trees, recorded for real.
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

const std::set<std::string> known_tree{"main;heavy;leaf", "main;light;middle;leaf",
                                       "main;even;odd;even;odd;even;leaf",
                                       "main;last_call;never_returns;leaf"};

// A sample can also land on the way down, so a stack may be the beginning of a known one.
void expect_known_tree(const Stacks& stacks) {
  EXPECT_THAT(stacks.from("main"), IsSupersetOf(known_tree));
  for (const std::string& stack : stacks.from("main")) {
    if (stack.starts_with("main;last_call;never_returns;")) continue;  // _Exit, and binding it
    EXPECT_THAT(known_tree, Contains(::testing::StartsWith(stack)));
  }
  const auto heavy = static_cast<double>(stacks.through("heavy"));
  EXPECT_NEAR(heavy / (heavy + static_cast<double>(stacks.through("light"))), 0.75, 0.2);
}

class CallTree : public LiveTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(CallTree, ComesOutRight) {
  check(GetParam() + " -O2 -g \"$PROGRAMS/call_tree.c\" -o tree");
  record("./tree");
  expect_known_tree(stacks());
  const Stacks found = stacks();
  EXPECT_EQ(found.through("main;heavy;leaf") + found.through("main;light;middle;leaf") +
                found.through("even;leaf") + found.through("never_returns;leaf"),
            found.through("leaf"));
  EXPECT_GE(count("whole_stacks"), count("samples") - 2);

  const CallgrindFile file = callgrind();
  EXPECT_THAT(file.differences_from(stacks("")), IsEmpty());
  EXPECT_THAT(file.lines("main", "heavy"), ElementsAre(marked_line("call_tree.c", "main calls heavy")));
  EXPECT_THAT(file.lines("odd", "even'2"), ElementsAre(marked_line("call_tree.c", "odd calls even")));
  EXPECT_THAT(file.lines("last_call", "never_returns"), ElementsAre(marked_line("call_tree.c", "last call")));
  EXPECT_THAT(file.lines("leaf"), Contains(marked_line("call_tree.c", "spin")));
}

std::vector<std::string> toolchains() {
  std::vector<std::string> commands{"i686-linux-gnu-gcc", "gcc -static-pie",
                                    "gcc -fno-asynchronous-unwind-tables -fno-unwind-tables"};
  for (const std::string compiler : {"gcc", "clang"}) {
    for (const char* linker : {" -fuse-ld=bfd", " -fuse-ld=gold", " -fuse-ld=lld"}) {
      for (const char* kind : {" -fPIE -pie", " -fno-PIE -no-pie", " -static"}) {
        commands.push_back(compiler + linker + kind);
      }
    }
  }
  return commands;
}

INSTANTIATE_TEST_SUITE_P(Toolchains, CallTree, ::testing::ValuesIn(toolchains()), test_name);

using RecordedStacks = LiveTest;

TEST_F(RecordedStacks, CodeWithoutAnyUnwindInformationIsFollowedToItsReturns) {
  check("gcc -O2 -fno-asynchronous-unwind-tables -fno-unwind-tables \"$PROGRAMS/named_work.c\" -o work");
  record("./work");
  EXPECT_GT(stacks().through("work"), 10);
  EXPECT_EQ(stacks().through("main;work"), stacks().through("work"));
}

TEST_F(RecordedStacks, FramePointersGiveTheSameTreeEvenWithAFramelessLeaf) {
  check("gcc -O2 -fno-omit-frame-pointer -momit-leaf-frame-pointer \"$PROGRAMS/call_tree.c\" -o tree");
  record("--unwind fp --stack-size 32 ./tree");
  expect_known_tree(stacks());
}

TEST_F(RecordedStacks, TwoProgramsAtOneAddressStayApart) {
  check(
      "for name in a b; do gcc -O2 -fno-PIE -no-pie -DWORK=work_$name \"$PROGRAMS/named_work.c\" -o $name; "
      "done");
  record("sh -c './a; ./b'");
  const Stacks found = stacks();
  EXPECT_GT(found.through("work_a"), 10);
  EXPECT_GT(found.through("work_b"), 10);
  EXPECT_EQ(found.through("main;work_a") + found.through("main [a];work_a"), found.through("work_a"));
  EXPECT_EQ(found.through("main;work_b") + found.through("main [b];work_b"), found.through("work_b"));
  EXPECT_EQ(found.through("main;work_a") * found.through("main;work_b"), 0);
  EXPECT_THAT(callgrind("-d symbol").differences_from(found), IsEmpty());
}

TEST_F(RecordedStacks, TwoLibrariesAtOneAddressStayApart) {
  check(
      "for name in a b; do gcc -O2 -shared -fPIC -DWORK=work_$name \"$PROGRAMS/named_work.c\" -o $name.so; "
      "done &&"
      "gcc -O2 \"$PROGRAMS/plugin_host.c\" -o host");
  const std::vector<std::string> addresses =
      lines_of(check("pgcollect r.pgdata ./host ./a.so ./b.so ./a.so"));
  ASSERT_THAT(addresses, AllOf(SizeIs(3), Each(addresses.front())));
  const Stacks found = stacks();
  const auto in_a = static_cast<double>(found.through("main [a.so];work_a"));
  const auto in_b = static_cast<double>(found.through("main [b.so];work_b"));
  EXPECT_NEAR(in_a / (in_a + in_b), 0.67, 0.22);
}

THREADED_TEST(RecordedStacks, FollowsThreadsAndForks) {
  check("gcc -O2 -pthread \"$PROGRAMS/family.c\" -o family");
  record("./family");
  for (const char* frames : {"thread_main;in_thread", "main;in_child", "main;in_main"}) {
    EXPECT_GT(stacks().through(frames), 5) << frames;
  }
  EXPECT_EQ(count("processes"), 2);
  EXPECT_EQ(count("threads"), 3);
  EXPECT_GE(count("whole_stacks"), count("samples") - 2);
}

TEST_F(RecordedStacks, SameNamedFunctionsStayApart) {
  write("main.c", "void first(void), second(void); int main(void) { first(); second(); return 0; }");
  check(
      "mkdir a b && cp \"$PROGRAMS/twin.c\" a && cp \"$PROGRAMS/twin.c\" b &&"
      "gcc -O2 -g -I\"$PROGRAMS\" -DENTRY=first -DUNITS=2 -c a/twin.c -o a.o &&"
      "gcc -O2 -g -I\"$PROGRAMS\" -DENTRY=second -DUNITS=3 -c b/twin.c -o b.o && gcc main.c a.o b.o -o "
      "twins");
  record("./twins");
  EXPECT_THAT(stacks("").from("main"),
              IsSupersetOf({"main;first;helper [a/twin.c]", "main;second;helper [b/twin.c]"}));
  EXPECT_THAT(stacks().self_costs(), Contains(::testing::Key(::testing::StartsWith("helper [0x"))).Times(2));
}

TEST_F(RecordedStacks, ViewersReadTheFileWithoutComplaint) {
  // The wrapper's file has a call, but no cost of its own.
  write("wrapper.c", "int tree(void);\nint main(void) { return tree() + 1; }\n");
  check(
      "cp \"$PROGRAMS/call_tree.c\" \"$PROGRAMS/spin.h\" . && gcc -O2 -g -Dmain=tree -c call_tree.c && gcc "
      "-O2 -g wrapper.c call_tree.o -o tree");
  record("./tree");
  check("pgconvert r.pgdata --value samples r.grind");
  const Outcome annotated =
      run("mkdir elsewhere && cd elsewhere && callgrind_annotate --inclusive=yes --threshold=100 ../r.grind");
  EXPECT_EQ(annotated.err, "");
  EXPECT_THAT(annotated.out, Not(HasSubstr("WARNING")));
  EXPECT_THAT(lines_of(annotated.out),
              Contains(::testing::ContainsRegex("^ *" + std::to_string(stacks().through("even")) +
                                                " .*call_tree.c:even ")));

  if (run("command -v kcachegrind && command -v dbus-run-session").status != 0) {
    SKIP_BECAUSE("KCachegrind is not installed");
  }
  const std::string log = check(
      "export HOME=\"$PWD\" XDG_RUNTIME_DIR=\"$PWD\" QT_QPA_PLATFORM=offscreen; dbus-run-session -- sh -c '"
      "kcachegrind r.grind >log 2>&1 & for i in $(seq 300); do grep -q Selected log && break; sleep 0.1; "
      "done; kill $!'; cat log");
  EXPECT_THAT(log, AllOf(HasSubstr("Selected  \"main\""), Not(HasSubstr("Loading \""))));
}

}  // namespace
}  // namespace profgrind::testing
