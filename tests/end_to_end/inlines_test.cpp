// Lines, inlined calls and instructions, from every kind of debug information.
#include <fmt/core.h>

#include "tests/support/fixtures.h"
#include "tests/support/llvm_comparison.h"

namespace profgrind::testing {
namespace {

// Each is a command that builds $1 into `p`. Where llvm-symbolizer cannot read `p`, it leaves `plain` too.
const std::map<std::string, std::string> builds{
    {"gcc_dwarf5", "g++ -O2 -gdwarf-5 \"$1\" -o p"},
    {"gcc_dwarf4", "g++ -O2 -gdwarf-4 \"$1\" -o p"},
    {"clang_dwarf5", "clang++ -O2 -gdwarf-5 \"$1\" -o p"},
    {"clang_dwarf4", "clang++ -O2 -gdwarf-4 \"$1\" -o p"},
    {"gcc_lto", "g++ -O2 -g -flto \"$1\" -o p"},
    {"clang_lto", "clang++ -O2 -g -flto=thin -fuse-ld=lld \"$1\" -o p"},
    {"gcc_dwo", "g++ -O2 -g -gsplit-dwarf -c \"$1\" -o p.o && g++ p.o -o p"},
    {"gcc_dwo4", "g++ -O2 -gdwarf-4 -gsplit-dwarf -c \"$1\" -o p.o && g++ p.o -o p"},
    {"clang_dwo", "clang++ -O2 -g -gsplit-dwarf -ffunction-sections -c \"$1\" -o p.o && clang++ p.o -o p"},
    {"dwz", "g++ -O2 -g \"$1\" -o p && cp p plain && cp p q && dwz -m common p q"},
    {"dwz_dwarf5", "g++ -O2 -g \"$1\" -o p && cp p plain && cp p q && dwz -5 -m common p q"},
    {"zlib", "g++ -O2 -g -gz \"$1\" -o p"},
    {"zstd", "g++ -O2 -g \"$1\" -o plain && objcopy --compress-debug-sections=zstd plain p"},
    {"no_aranges", "g++ -O2 -g \"$1\" -o p && objcopy -R .debug_aranges p"},
};

std::vector<std::string> build_names() {
  std::vector<std::string> names;
  names.reserve(builds.size());
  for (const auto& [name, command] : builds) names.push_back(name);
  return names;
}

std::string build_command(const std::string& name, const std::string& source) {
  return "set -- \"$PROGRAMS/" + source + "\"; " + builds.at(name);
}

uint32_t line(const std::string& marker) {
  return marked_line("inlines.cpp", marker);
}

const std::string kitchen = "shop::kitchen()";
const std::string prepare = "shop::Cook<int>::prepare()";
const std::string stir = "shop::(anonymous namespace)::stir(unsigned int)";

class Inlines : public LiveTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(Inlines, AreFunctionsOfTheirOwnCalledFromTheRightLine) {
  check(build_command(GetParam(), "inlines.cpp"));
  record("./p");
  EXPECT_EQ(run("pgconvert r.pgdata").err, "");
  // gcc gives no linkage name to what link-time optimization has made local.
  const std::string inlined =
      GetParam() == "gcc_lto" && stacks("").through(prepare) == 0 ? "shop::Cook<int>::prepare" : prepare;
  EXPECT_THAT(stacks("").from(kitchen),
              IsSupersetOf({kitchen + ";" + inlined + ";" + stir, kitchen + ";" + stir}));

  const CallgrindFile file = callgrind();
  EXPECT_THAT(file.lines(kitchen, inlined), ElementsAre(line("kitchen calls prepare")));
  EXPECT_THAT(file.lines(inlined, stir), ElementsAre(line("prepare calls stir")));
  EXPECT_THAT(file.lines(kitchen, stir), ElementsAre(line("kitchen calls stir")));
  EXPECT_THAT(file.lines(stir), Contains(line("spin")));

  EXPECT_THAT(stacks("--no-inlines").from(kitchen), UnorderedElementsAre(kitchen, kitchen + ";" + stir));
  EXPECT_THAT(callgrind("--no-inlines").lines(kitchen), Contains(line("kitchen calls prepare")));
}

INSTANTIATE_TEST_SUITE_P(Builds, Inlines, ::testing::ValuesIn(build_names()), test_name);

class Symbolizer : public CommandTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(Symbolizer, AgreesWithLlvm) {
  check(build_command(GetParam(), "containers.cpp"));
  const bool has_plain = run("test -e plain").status == 0;
  const Comparison comparison = compare_with_llvm(*this, path("p"), 2000, has_plain ? path("plain") : "");
  EXPECT_THAT(comparison.differences, IsEmpty());
  EXPECT_THAT(comparison.renamed, IsEmpty());
  EXPECT_GT(comparison.with_inlines, 1000);
}

INSTANTIATE_TEST_SUITE_P(Builds, Symbolizer, ::testing::ValuesIn(build_names()), test_name);

using Lines = CommandTest;

TEST_F(Lines, OfRustAgreeWithLlvm) {
  check("rustc -O -g \"$PROGRAMS/collections.rs\" -o p");
  const Comparison comparison = compare_with_llvm(*this, path("p"), 2000);
  EXPECT_THAT(comparison.differences, IsEmpty());
  EXPECT_GT(comparison.with_inlines, 100);
}

TEST_F(Lines, OfLibcComeFromItsDebugPackage) {
  const std::string libc = lines_of(check("realpath \"$(gcc -print-file-name=libc.so.6)\"")).at(0);
  const Comparison comparison = compare_with_llvm(*this, libc, 2000);
  EXPECT_THAT(comparison.differences, IsEmpty());
  EXPECT_GT(comparison.with_lines, 1800);
}

TEST_F(Lines, OfDiscardedCodeAreNotMixedIn) {
  // The linker moves the discarded function's rows to address 0, from where they reach over the real code.
  std::string source = "volatile int v;\nint main(void) { return v; }\nvoid discarded(void) {\n";
  for (int i = 0; i < 2000; ++i) source += "v += 3;\n";
  write("p.c", source + "}\n");
  check("gcc -O1 -g -ffunction-sections -Wl,--gc-sections -fPIE -pie p.c -o p");
  sample_instructions("p", "--disassemble=main");
  EXPECT_THAT(stacks("").self_costs(), ElementsAre(::testing::Key("main")));
  EXPECT_THAT(callgrind().lines("main"), ElementsAre(2));
}

TEST_F(Lines, OfOneUnitTakeFarLessMemoryThanAllUnits) {
  check(
      "g++ -O2 -g -c \"$PROGRAMS/containers.cpp\" -o unit.o && objcopy -L main unit.o copy.o &&"
      "g++ -fuse-ld=lld $(yes copy.o | head -n 800) unit.o -o p");
  const int64_t size = std::stoll(check("wc -c <p"));
  sample_instructions("p", "--start-address=0x$(nm p | awk '/ T main$/ { print $1 }')", "head -n 50");
  const std::string expected = check("pgconvert r.pgdata -f folded");
  ASSERT_THAT(expected, HasSubstr("main;std::"));
  for (const std::string change : {"cp p plain", "objcopy --compress-debug-sections=zlib plain p",
                                   "objcopy --compress-debug-sections=zstd plain p"}) {
    check(change);
    EXPECT_EQ(check("/usr/bin/time -f %M -o peak pgconvert r.pgdata -f folded"), expected) << change;
    EXPECT_LT(std::stoll(read("peak")) * 1024, size / 2) << change;
  }
}

using Instructions = LiveTest;

TEST_F(Instructions, AreStartsAndCallsSitOnTheCallInstruction) {
  write("p.c",
        "#include <stdlib.h>\nint order(const void* a, const void* b) { return *(int*)a - *(int*)b; }\n"
        "int v[999999]; int main(void) { for (int i = 0; i < 999999; ++i) v[i] = rand(); qsort(v, 999999, 4, "
        "order); }");
  for (const std::string flags : {"-static", "-static-pie -fuse-ld=lld"}) {
    check("gcc -O2 -g p.c -o p " + flags);
    record("./p");
    std::map<uint64_t, std::string> listing;
    for (const std::string& text : lines_of(check("objdump -d --no-show-raw-insn p | grep '^ '"))) {
      listing[std::stoull(text, nullptr, 16)] = text;
    }
    const std::string symbols = check("nm p");
    int indirect_calls = 0;
    for (const CallgrindFile::Row& row : callgrind("-i --no-inlines").rows) {
      if (row.object != path("p")) continue;
      ASSERT_TRUE(listing.contains(row.instruction)) << row.function;
      // A tail call sits on its jump or, if that is unknown, at the start of its function.
      if (!row.callee.empty() && row.callee != "[kernel]" &&
          symbols.find(fmt::format("{:016x} ", row.instruction)) == std::string::npos) {
        EXPECT_THAT(listing[row.instruction], AnyOf(HasSubstr("call"), HasSubstr("\tj")));
      }
      indirect_calls += row.callee == "order" ? 1 : 0;
    }
    EXPECT_GT(indirect_calls, 0);
  }
}

using SplitFunction = CommandTest;

TEST_F(SplitFunction, DoesNotCallItselfOnceItsPartIsInlinedAgain) {
  check("gcc -O2 -g \"$PROGRAMS/split.c\" -o split");
  ASSERT_THAT(check("readelf --debug-dump=info split"), HasSubstr("DW_TAG_inlined_subroutine"));
  sample_instructions("split", "--disassemble=work");
  EXPECT_THAT(stacks("").from("work"), ElementsAre("work"));
}

}  // namespace
}  // namespace profgrind::testing
