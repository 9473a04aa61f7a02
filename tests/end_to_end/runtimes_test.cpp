// Whole stacks and names in other runtimes than glibc's.
#include <fmt/core.h>

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Runtimes : public LiveTest {
 protected:
  // Expects samples in the last of the frames, and that all of them have the other frames as callers.
  static void expect_callers(const Stacks& found, const std::string& frames) {
    const int64_t in_leaf = found.through(frames.substr(frames.rfind(';') + 1));
    EXPECT_GT(in_leaf, 3) << frames;
    EXPECT_EQ(found.through(frames), in_leaf) << frames;
  }

  void expect_whole(const Stacks& found, const std::string& function) const {
    EXPECT_GT(found.through(function), 3) << function;
    EXPECT_THAT(found.from("[truncated]"), Each(Not(HasSubstr(";" + function)))) << function;
  }
};

TEST_F(Runtimes, GoHasWholeStacksNamesAndLinesEvenWhenStripped) {
  check("cp \"$PROGRAMS/goroutines.go\" . && go build -ldflags='-s -w' -o p goroutines.go");
  for (const std::string mode : {"--unwind fp", "--unwind dwarf"}) {
    // Go preempts by a signal, whose handler runs on another stack. A sample there is truncated.
    record(mode + " env GODEBUG=asyncpreemptoff=1 ./p");
    const Stacks found = stacks();
    expect_callers(found, "runtime.goexit;main.main.func1;main.worker;main.clone");
    EXPECT_GT(found.through(
                  "runtime.main;main.main;main.viaC;main._Cfunc_crunch;runtime.cgocall;runtime.asmcgocall"),
              3);
  }
  expect_callers(stacks(""), "main.worker;main.clone;main.inlined");
  check("pgconvert r.pgdata r.pb.gz && go tool pprof -symbolize=none -traces -lines r.pb.gz >traces");
  EXPECT_THAT(read("traces"),
              ::testing::ContainsRegex(fmt::format(
                  "main.inlined [^\n]*goroutines.go:{} [^\n]*\n *main.clone [^\n]*goroutines.go:{}\n",
                  marked_line("goroutines.go", "inlined"), marked_line("goroutines.go", "call"))));

  // Only the twin has the name of the C function.
  check("go build -o twin goroutines.go");
  EXPECT_EQ(stacks().through("crunch"), 0);
  expect_callers(stacks("-d symbol --binary twin"), "runtime.cgocall;runtime.asmcgocall;crunch");
  check("sed -i 's/^func main() {$/&\\n/' goroutines.go && go build -o other goroutines.go");
  EXPECT_THAT(run("pgconvert r.pgdata -f folded --binary other").err, HasSubstr("other: ignored"));
}

TEST_F(Runtimes, MuslHasWholeStacksInMainThreadsAndSignalHandlers) {
  for (const std::string linking : {"", "-static"}) {
    check("musl-gcc -O2 \"$PROGRAMS/without_unwind_info.c\" -o p " + linking);
    record("./p");
    const Stacks found = stacks();
    for (const std::string function : {"compare", "handler", "thread"}) expect_whole(found, function);
    EXPECT_EQ(found.through("main;qsort"), found.through("qsort"));
  }
}

TEST_F(Runtimes, StrippedCodeWithoutUnwindEntriesIsSplitIntoItsFunctions) {
  check("musl-gcc -O2 -static -fno-asynchronous-unwind-tables \"$PROGRAMS/without_unwind_info.c\" -o whole");
  check("strip whole -o p");
  record("./p");
  const auto name = [&](const std::string& function) {
    return fmt::format("p+{:#x}", std::stoull(check("nm whole | grep ' " + function + "$'"), nullptr, 16));
  };
  const Stacks found = stacks();
  for (const std::string function : {"compare", "handler", "thread"}) expect_whole(found, name(function));
  EXPECT_GE(found.through(name("main") + ";" + name("qsort")), found.through(name("compare")));
}

TEST_F(Runtimes, AHugeStrippedBinaryIsSplitAtItsPadding) {
  write("filler.s", ".text\n.fill 17 << 20, 1, 0xcc\n.section .note.GNU-stack\n");
  check(
      "clang -O2 -fuse-ld=lld -ffunction-sections -fno-omit-frame-pointer -fno-asynchronous-unwind-tables "
      "filler.s \"$PROGRAMS/tail_calls.c\" -o whole && strip whole -o p");
  record("./p");
  const auto name = [&](const std::string& function) {
    return fmt::format("p+{:#x}", std::stoull(check("nm whole | grep ' " + function + "$'"), nullptr, 16));
  };
  const Stacks found = stacks();
  expect_whole(found, name("work"));
  EXPECT_GT(found.through(name("main") + ";" + name("chain")), 0);
}

TEST_F(Runtimes, ABoostFiberIsAWholeStack) {
  write("p.cpp",
        "#include <boost/context/detail/fcontext.hpp>\n#include <cstdlib>\n#include \"spin.h\"\n"
        "using namespace boost::context::detail;\nextern \"C\" KEEP void work() { SPIN(1); }\n"
        "void fiber(transfer_t from) { work(); jump_fcontext(from.fctx, nullptr); }\nchar stack[1 << 16];\n"
        "int main() { jump_fcontext(make_fcontext(stack + sizeof stack, sizeof stack, fiber), nullptr); }");
  check("g++ -O2 -I\"$PROGRAMS\" p.cpp -lboost_context -o p");
  record("./p");
  expect_whole(stacks(), "work");
}

TEST_F(Runtimes, AHandlerOnAnAlternateStackSaysWhyItsCallersAreMissing) {
  write("p.c",
        "#include <signal.h>\n#include \"spin.h\"\nstatic char memory[1 << 16];\n"
        "KEEP void handler(int number) { SPIN(1); }\nint main(void) {\n"
        "sigaltstack(&(stack_t){memory, 0, sizeof memory}, 0);\n"
        "sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, 0);\n"
        "return raise(SIGUSR1); }");
  check("gcc -O2 -I\"$PROGRAMS\" p.c -o p");
  record("./p");
  EXPECT_GT(count("other_stack"), 3);
  EXPECT_EQ(count("stack_window"), 0);
}

TEST_F(Runtimes, NodeReachesItsEntryPointThroughBuiltinsAndGeneratedCode) {
  write("p.js", "let s = 0; for (let i = 0; i < 3e8; i++) s = (s * 31 + i) | 0;");
  const Outcome outcome = run("pgcollect r.pgdata node p.js");
  EXPECT_GT(count("whole_stacks"), count("samples") * 9 / 10);
  EXPECT_THAT(outcome.err, HasSubstr("run node with --perf-basic-prof"));
}

TEST_F(Runtimes, AFramePointerChainWithoutUnwindEntriesHasNoGaps) {
  check("gcc -O1 -fno-omit-frame-pointer -fno-asynchronous-unwind-tables \"$PROGRAMS/tail_calls.c\" -o p");
  check("perf record -q -N -e cpu-clock:u -F 1000 -g -o p.data ./p");
  // `work` is a leaf without a frame, so the chain does skip its caller.
  EXPECT_GT(folded("-d symbol p.data").through("main;chain;dispatch;[unknown];work"), 0);
}

TEST_F(Runtimes, CodeThatIsMovedToAnonymousMemoryKeepsItsFileIfTheBytesAgree) {
  check("gcc -O2 \"$PROGRAMS/displaced.c\" -o p");
  record("./p same");
  expect_callers(stacks(), "main;hot");
  record("./p changed");
  EXPECT_EQ(stacks().through("hot"), 0);
  EXPECT_GT(stacks().through("[jit]"), 3);
}

TEST_F(Runtimes, ALibraryInAnArchiveIsNamedAndOtherCodeIsNotCalledRebuilt) {
  check(
      "gcc -O2 \"$PROGRAMS/displaced.c\" -o p && gcc -O2 -shared -DLIBRARY \"$PROGRAMS/displaced.c\" -o lib");
  const uint64_t hot = std::stoull(check("nm lib | grep ' hot$'"), nullptr, 16);
  check("{ head -c 8192 /dev/zero; cat lib; } >archive && { printf XXXX; tail -c +5 lib; } >image");
  record(fmt::format("./p archive {}", 8192 + hot));
  expect_callers(stacks(), "main;hot");
  EXPECT_THAT(run("pgconvert r.pgdata -f folded").err, Not(HasSubstr("rebuilt")));
  record(fmt::format("./p image {}", hot));
  EXPECT_THAT(run("pgconvert r.pgdata -f folded").err,
              AllOf(HasSubstr("not an ELF file"), Not(HasSubstr("rebuilt"))));
}

TEST_F(Runtimes, PerfMapsCountBesideAJitdumpWhenRewrittenAndWhenWrittenLater) {
  check("gcc -O2 \"$PROGRAMS/perf_map.c\" -o p");
  for (const std::string mode : {"jitdump", "rewritten", "later"}) {
    check("pgcollect r.pgdata ./p " + mode + " >script");
    if (mode == "later") {
      EXPECT_EQ(stacks().through("generated_loop"), 0);
      check("sleep 0.05 && sh script");
    }
    EXPECT_GT(stacks().through("main;generated_loop"), 3) << mode;
    check("rm $(sed 's/.*>//' script)");
  }
}

TEST_F(Runtimes, AnInterpreterGetsAHint) {
  write("p.c",
        "#include \"spin.h\"\nKEEP void _PyEval_EvalFrameDefault(void) { SPIN(8); }\n"
        "int main(void) { _PyEval_EvalFrameDefault(); }");
  check("gcc -O2 -I\"$PROGRAMS\" p.c -o python3");
  EXPECT_THAT(run("pgcollect r.pgdata ./python3").err, HasSubstr("-X perf"));
}

TEST_F(Runtimes, OpenMpRegionsAreNamedAfterTheirFunctionAndLine) {
  write("p.c",
        "volatile int s;\nvoid first(void) {\n#pragma omp parallel\n{ s = 1; }\n}\n"
        "int main(void) {\n#pragma omp parallel\n{ s = 2; }\n}\n");
  check("clang -O2 -g -fopenmp p.c -o p");
  sample_instructions("p", "-j .text");
  const Stacks found = stacks("");
  EXPECT_GT(found.through("first::{omp_outlined:3}"), 0);
  EXPECT_GT(found.through("main::{omp_outlined:7}"), 0);
}

}  // namespace
}  // namespace profgrind::testing
