// The unwinder at every instruction: prologues, epilogues, PLT stubs, lazy binding, the vdso and assembly.
#include "tests/support/fixtures.h"
#include "tests/support/stepper.h"

namespace profgrind::testing {
namespace {

class EveryInstruction : public CommandTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(EveryInstruction, UnwindsToTheCallsThatWereMade) {
  check(GetParam() + " -fno-builtin \"$PROGRAMS/every_step.c\" \"$PROGRAMS/assembly.S\" -o p");
  const Stepping stepping = step_through({path("p")}, false, 100'000);
  EXPECT_GT(stepping.steps, 1000);
  EXPECT_THAT(stepping.wrong, IsEmpty());
  // Without unwind information, the start of gcc's stack realignment cannot be followed.
  EXPECT_THAT(stepping.truncated,
              SizeIs(::testing::Le(GetParam().ends_with("-fno-asynchronous-unwind-tables") ? 4 : 0)));
}

INSTANTIATE_TEST_SUITE_P(Builds, EveryInstruction,
                         ::testing::Values("gcc -O2", "gcc -O0", "gcc -O2 -fno-omit-frame-pointer",
                                           "gcc -O2 -static", "gcc -O2 -fuse-ld=gold",
                                           "gcc -O2 -fcf-protection -Wl,-z,ibtplt",
                                           "gcc -O2 -fno-asynchronous-unwind-tables", "clang -O2",
                                           "clang -O2 -fuse-ld=lld",
                                           "clang -O2 -fno-asynchronous-unwind-tables -fno-unwind-tables"),
                         test_name);

using StackSwitches = CommandTest;

TEST_F(StackSwitches, OfExceptionsAndLongjmpInventNoCall) {
  check("g++ -O2 -fno-omit-frame-pointer -Wl,-z,now \"$PROGRAMS/throwing.cpp\" -o p");
  const Stepping stepping = step_through({path("p")}, false, 100'000);
  EXPECT_GT(stepping.steps, 5000);
  EXPECT_THAT(stepping.wrong, IsEmpty());
}

}  // namespace
}  // namespace profgrind::testing
