// The unwinder at every instruction: prologues, epilogues, PLT stubs, lazy binding, the vdso and assembly.
#include "tests/support/fixtures.h"
#include "tests/support/stepper.h"

namespace profgrind::testing {
namespace {

class EveryInstruction : public CommandTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(EveryInstruction, UnwindsToTheCallsThatWereMade) {
  check(GetParam() + " -fno-builtin \"$PROGRAMS/every_step.c\" \"$PROGRAMS/assembly.S\" -o p");
  const Stepping stepping = step_through(*Tracee::start_native({path("p")}), 100'000);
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

class TailCallSteps : public CommandTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(TailCallSteps, RestoreOnlyFunctionsThatDidJump) {
  check(GetParam() + " -DSTEPPING \"$PROGRAMS/tail_calls.c\" -o p");
  const std::unique_ptr<Tracee> tracee = GetParam().starts_with("aarch64")
                                             ? Tracee::start_emulated({path("p")}, path("gdb"))
                                             : Tracee::start_native({path("p")});
  const Stepping stepping = step_through(*tracee, 100'000);
  EXPECT_GT(stepping.restored, 50);
  EXPECT_THAT(stepping.wrong, IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Builds, TailCallSteps,
                         ::testing::Values("gcc -O2", "gcc -O2 -s -fno-plt", "clang -Os -fuse-ld=lld",
                                           "musl-gcc -O2 -static -s", "aarch64-linux-gnu-gcc -O2"),
                         test_name);

using StackSwitches = CommandTest;

TEST_F(StackSwitches, OfExceptionsAndLongjmpInventNoCall) {
  check("g++ -O2 -fno-omit-frame-pointer -Wl,-z,now \"$PROGRAMS/throwing.cpp\" -o p");
  const Stepping stepping = step_through(*Tracee::start_native({path("p")}), 100'000);
  EXPECT_GT(stepping.steps, 5000);
  EXPECT_THAT(stepping.wrong, IsEmpty());
}

class Aarch64 : public CommandTest, public ::testing::WithParamInterface<std::string> {
 protected:
  Stepping step() const { return step_through(*Tracee::start_emulated({path("p")}, path("gdb")), 100'000); }
};

TEST_P(Aarch64, EveryInstructionUnwindsToTheCallsThatWereMade) {
  check(GetParam() + " -fno-builtin \"$PROGRAMS/every_step.c\" \"$PROGRAMS/assembly_aarch64.S\" -o p");
  const Stepping stepping = step();
  EXPECT_GT(stepping.steps, 1000);
  EXPECT_THAT(stepping.wrong, IsEmpty());
  // Without unwind information, a frame whose size is in a register cannot be followed.
  EXPECT_THAT(stepping.truncated, SizeIs(::testing::Le(GetParam().ends_with("-fno-unwind-tables") ? 10 : 0)));
}

INSTANTIATE_TEST_SUITE_P(
    Builds, Aarch64,
    ::testing::Values("aarch64-linux-gnu-gcc -O2", "aarch64-linux-gnu-gcc -O0",
                      "aarch64-linux-gnu-gcc -O2 -static", "aarch64-linux-gnu-gcc -O2 -fomit-frame-pointer",
                      "aarch64-linux-gnu-gcc -O2 -mbranch-protection=standard",
                      "aarch64-linux-gnu-gcc -O2 -fno-asynchronous-unwind-tables -fno-unwind-tables",
                      "clang --target=aarch64-linux-gnu -O2 -fuse-ld=lld"),
    test_name);

TEST_F(Aarch64, ExceptionsAndLongjmpInventNoCall) {
  check("aarch64-linux-gnu-g++ -O2 -Wl,-z,now \"$PROGRAMS/throwing.cpp\" -o p");
  const Stepping stepping = step();
  EXPECT_GT(stepping.steps, 5000);
  EXPECT_THAT(stepping.wrong, IsEmpty());
}

}  // namespace
}  // namespace profgrind::testing
