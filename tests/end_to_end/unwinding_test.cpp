// Frames that are hard to unwind, recorded for real.
#include "tests/support/fixtures.h"
#include "unwind/call_frame_info.h"

namespace profgrind::testing {
namespace {

class Unwinding : public LiveTest {
 protected:
  Stacks record_kind(const std::string& kind, const std::string& compiler = "gcc",
                     const std::string& options = "") {
    check(compiler + " -O2 -fno-builtin \"$PROGRAMS/awkward_frames.c\" \"$PROGRAMS/assembly.S\" -o frames");
    record(options + " -F 2000 ./frames " + kind);
    return stacks();
  }
};

TEST_F(Unwinding, GetsThroughTheVdsoAndNamesIt) {
  const Stacks found = record_kind("through_vdso");
  EXPECT_GT(found.through("__vdso_clock_gettime"), 10);
  EXPECT_EQ(found.through("main;through_vdso;clock_gettime;__vdso_clock_gettime"),
            found.through("__vdso_clock_gettime"));
}

TEST_F(Unwinding, GetsThroughSignalFrames) {
  const Stacks found = record_kind("signals");
  EXPECT_GT(found.through("handler;leaf"), 10);
  EXPECT_EQ(found.through("main;signals;interrupted"), found.through("interrupted"));
  EXPECT_THAT(found.from("interrupted"), Contains(::testing::MatchesRegex("interrupted;[^;]+;handler;leaf")));
}

TEST_F(Unwinding, GetsThroughHandWrittenAssembly) {
  const Stacks found = record_kind("assembly");
  for (const std::string frames :
       {"without_cfi", "without_cfi;leaf", "computed_jump", "cfa_in_red_zone", "wrong_cfi"}) {
    EXPECT_GT(found.through(frames), 10) << frames;
    EXPECT_EQ(found.through("main;assembly;" + frames), found.through(frames)) << frames;
  }
}

TEST_F(Unwinding, TheFunctionAfterAHandWrittenEntryPointIsNotPartOfIt) {
  write("p.s",
        ".globl _start\n_start: call work\nmov $60, %eax\nxor %edi, %edi\nsyscall\n"
        "work: mov $90000000, %ecx\ncall inner\nret\ninner: imul %eax, %eax\ndec %ecx\njnz inner\nret\n");
  check("as p.s -o p.o && ld p.o -o p");
  record("./p");
  EXPECT_GT(stacks().through("inner"), 10);
  EXPECT_EQ(stacks().through("_start;work;inner"), stacks().through("inner"));
  EXPECT_THAT(stacks().roots(), ElementsAre("_start"));
}

TEST_F(Unwinding, DamagedUnwindInformationTakesNoGigabytes) {
  // DW_CFA_offset_extended, for the register 134,217,727.
  write("p.c",
        "#include \"spin.h\"\nint main(void) { __asm__(\".cfi_escape 5, 255, 255, 255, 63, 1\"); SPIN(2); }");
  for (const std::string flags : {"", "-g -gz -fno-asynchronous-unwind-tables"}) {
    check("gcc -O2 -I\"$PROGRAMS\" p.c -o p " + flags);
    check("/usr/bin/time -f %M -o peak pgcollect r.pgdata ./p");
    EXPECT_LT(std::stoll(read("peak")), 500'000) << flags;
    EXPECT_GT(stacks().through("main"), 5) << flags;
  }
}

TEST_F(Unwinding, ADamagedEntryCostsOnlyItsOwnFunction) {
  write("p.c",
        "void damaged(void) { __asm__(\".cfi_escape 5, 255, 255, 255, 63, 1\"); }\n"
        "void whole(void) {}\nint main(void) { return 0; }");
  check("gcc -O0 p.c -o p");
  const std::unique_ptr<ElfFile> file = ElfFile::open(path("p"));
  CallFrameInfo info(*file, *architecture_of(file->instruction_set()));
  const auto kind_at = [&](const std::string& name) {
    constexpr uint64_t prologue_size = 4;
    return info.rule_at({std::stoull(check("nm p | grep ' T " + name + "$'"), nullptr, 16) + prologue_size})
        .kind;
  };
  EXPECT_EQ(kind_at("damaged"), Rule().kind);
  EXPECT_THAT((std::array{kind_at("whole"), kind_at("main")}), ::testing::Each(Rule::Kind::simple));
}

TEST_F(Unwinding, GetsThroughOpenSsl) {
  record("openssl speed -seconds 1 -bytes 4096 sha512");
  EXPECT_GT(count("whole_stacks"), count("samples") * 98 / 100);
}

TEST_F(Unwinding, GetsPastStackPagesThatWereNeverTouched) {
  const Stacks found = record_kind("unused_buffer");
  EXPECT_GT(found.through("main;unused_buffer;leaf"), found.total() / 2);
}

TEST_F(Unwinding, ACoroutineIsAWholeStack) {
  EXPECT_GT(record_kind("coroutine").through("coroutine_body;leaf"), 10);
  EXPECT_LE(count("truncated_stacks"), 2);
}

TEST_F(Unwinding, AStackDeeperThanTheWindowHangsUnderTruncated) {
  const Stacks found = record_kind("deep", "gcc", "--sampler perf");
  EXPECT_GT(found.through("descend;leaf"), 10);
  EXPECT_GE(found.through("[truncated];descend"), found.through("descend;leaf"));
  EXPECT_EQ(found.through("[truncated]"), count("truncated_stacks"));
  EXPECT_GE(count("stack_window"), found.through("descend;leaf"));
}

TEST_F(Unwinding, FramePointersCarryOnPastTheWindow) {
  std::string expected = "main;deep;";
  for (int i = 0; i <= 50; ++i) expected += "descend;";
  const Stacks found = record_kind("deep", "gcc -fno-omit-frame-pointer");
  EXPECT_GT(found.through("leaf"), 10);
  EXPECT_EQ(found.through(expected + "leaf"), found.through("leaf"));
}

TEST_F(Unwinding, FramePointersKeepStacksWholePastALargeFrameOrAnUntouchedBuffer) {
  for (const std::string mode : {"--unwind dwarf", "--unwind fp"}) {
    const Stacks large = record_kind("large_frames", "gcc -fno-omit-frame-pointer", mode);
    EXPECT_GT(large.through("main;large_frames;large_frame;leaf"), large.total() / 4) << mode;
    EXPECT_GT(count("whole_stacks"), count("samples") * 95 / 100) << mode;
    EXPECT_THAT(large.roots(), Contains("_start")) << mode;
    const Stacks untouched = record_kind("unused_buffer", "gcc -fno-omit-frame-pointer", mode);
    EXPECT_EQ(untouched.through("main;unused_buffer;leaf"), untouched.through("leaf")) << mode;
  }
}

TEST_F(Unwinding, TheSummaryNamesTheObjectInWhichStacksEnd) {
  record_kind("large_frames");
  EXPECT_THAT(run("pgcollect r.pgdata ./frames large_frames").err, HasSubstr("ending early in frames ("));
}

TEST_F(Unwinding, FramePointerModeInventsNoCallInCodeWithoutThem) {
  const Stacks found = record_kind("deep", "gcc", "--sampler perf --unwind fp");
  EXPECT_GT(found.through("leaf"), 10);
  EXPECT_EQ(found.through("[truncated];descend;leaf"), found.through("leaf"));
  EXPECT_GE(count("no_frame_pointer"), found.through("leaf"));
}

}  // namespace
}  // namespace profgrind::testing
