// What functions are called.
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

using ::testing::Key;

class PltStubs : public CommandTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(PltStubs, AreNamedAfterTheFunctionThatTheCallReaches) {
  // Taking the address of `puts` moves its stub to .plt.got.
  write("p.c",
        "int puts(const char*), atoi(const char*); unsigned long strlen(const char*); void* volatile kept;\n"
        "int via_puts(char* s) { kept = puts; return puts(s) + 1; }\n"
        "int via_atoi(char* s) { return atoi(s) + 1; }\n"
        "int via_strlen(char* s) { return strlen(s) + 1; }\n"
        "int main(void) { return 0; }\n");
  check(GetParam() + " -O2 -fno-builtin p.c -o p");
  const bool is_static = GetParam().find("-static") != std::string::npos;
  for (const std::string function : {"strlen", "atoi", "puts"}) {
    if (is_static && function != "strlen") continue;  // only an indirect function keeps its stub
    const std::string target =
        lines_of(check(objdump("p") + " -d --no-show-raw-insn --disassemble=via_" + function +
                       " p | awk '$2 ~ /^(call|bl)$/ { last = $3 } END { print last }'"))
            .at(0);
    sample_instructions("p", "--start-address=0x" + target, "sed -E '/jmp|br/q'");
    EXPECT_THAT(stacks().self_costs(), ElementsAre(Key(function + "@plt")));
  }
  sample_instructions("p", "-j .plt -j .plt.got -j .plt.sec -j .iplt");
  EXPECT_THAT(stacks().self_costs(), Each(Key(::testing::EndsWith("@plt"))));
}

INSTANTIATE_TEST_SUITE_P(Linkers, PltStubs,
                         ::testing::Values("gcc", "gcc -Wl,-z,now", "gcc -fcf-protection -Wl,-z,ibtplt",
                                           "gcc -fuse-ld=gold", "gcc -fuse-ld=lld",
                                           "gcc -fuse-ld=lld -Wl,-z,force-ibt",
                                           "gcc -fuse-ld=lld -Wl,-z,retpolineplt", "gcc -fno-PIE -no-pie",
                                           "gcc -static", "gcc -static -fuse-ld=lld", "i686-linux-gnu-gcc",
                                           "i686-linux-gnu-gcc -fno-PIE -no-pie", "aarch64-linux-gnu-gcc",
                                           "aarch64-linux-gnu-gcc -static",
                                           "clang --target=aarch64-linux-gnu -fuse-ld=lld -Wl,-z,force-bti"),
                         test_name);

using Symbols = CommandTest;

TEST_F(Symbols, HaveNoVersionAndTheCurrentOneWins) {
  write("p.c", "int a(void) { return 1; }\n__asm__(\".symver a,old@V1\\n.symver a,current@@V2\");\n");
  write("versions", "V1 { global: old; local: *; }; V2 { global: current; } V1;");
  check("gcc -O2 -shared -fPIC -Wl,--version-script=versions p.c -o p");
  for (const char* change : {"true", "strip p"}) {
    check(change);
    sample_instructions("p", "-j .text", "tail -n 2");
    EXPECT_THAT(stacks().self_costs(), ElementsAre(Key("current"))) << change;
  }
}

TEST_F(Symbols, WithoutASizeDoNotSwallowTheStrippedFunctionsAfterThem) {
  write("p.S",
        ".text\n.globl sizeless\nsizeless: nop\nret\nhidden: .cfi_startproc\nnop\nnop\nret\n.cfi_endproc\n"
        ".section .note.GNU-stack,\"\",@progbits\n");
  check("gcc -shared -nostdlib -s p.S -o p");
  sample_instructions("p", "-j .text");
  EXPECT_THAT(stacks().self_costs(), UnorderedElementsAre(::testing::Pair("sizeless", 2),
                                                          ::testing::Pair(::testing::StartsWith("p+0x"), 3)));
}

TEST_F(Symbols, OfCppComeInThreeStyles) {
  check("g++ -O2 -g \"$PROGRAMS/inlines.cpp\" -o p");
  sample_instructions("p", "--disassemble=_ZN4shop7kitchenEv");
  EXPECT_GT(stacks("--names full").through("shop::kitchen();shop::Cook<int>::prepare()"), 0);
  EXPECT_GT(stacks("--names short").through("shop::kitchen;shop::Cook::prepare"), 0);
  EXPECT_GT(stacks("--names mangled").through("_ZN4shop7kitchenEv;_ZN4shop4CookIiE7prepareEv"), 0);
}

TEST_F(Symbols, OfRustAreDemangledInBothManglings) {
  for (const std::string flags : {"", "-C symbol-mangling-version=v0"}) {
    check("rustc -O \"$PROGRAMS/collections.rs\" -o p " + flags);
    sample_instructions("p", "--disassemble=\"$(nm p | awk '/4Book.*3mix|Book.LT.*3mix/ { print $3 }')\"");
    EXPECT_THAT(stacks().self_costs(), ElementsAre(Key(AnyOf("collections::ledger::Book<T>::mix",
                                                             "<collections::ledger::Book<u32>>::mix"))));
  }
}

TEST_F(Symbols, WithControlCharactersStayText) {
  check(
      "gcc -O2 \"$PROGRAMS/named_work.c\" -o p && objcopy --redefine-sym \"work=$(printf 'a;b\\nfn=(1) "
      "\\033[2J')\" p");
  sample_instructions("p", "-j .text");
  EXPECT_THAT(callgrind("-d symbol").inclusive_costs(), Contains(Key("a;b\\x0afn=(1) \\x1b[2J")));
  EXPECT_THAT(stacks().self_costs(), Contains(Key("a,b\\x0afn=(1) \\x1b[2J")));
  EXPECT_THAT(check("pgconvert r.pgdata -f text"), Not(HasSubstr("\033")));
}

using Names = LiveTest;

TEST_F(Names, PiecesBelongToTheirFunctionAndThePublicAliasWins) {
  check("gcc -O2 -g \"$PROGRAMS/pieces.c\" -o p");
  ASSERT_THAT(check("nm p"), AllOf(HasSubstr("has_cold_piece.cold"), HasSubstr("gets_split.part"),
                                   HasSubstr("gets_cloned.")));
  record("./p");
  for (const char* options : {"-d symbol", "-d source"}) {
    const Stacks found = stacks(options);
    EXPECT_THAT(found.from("main"),
                IsSupersetOf({"main;has_cold_piece", "main;gets_cloned", "main;gets_split",
                              "main;calls_split_inline;gets_split", "main;public_name"}))
        << options;
    EXPECT_EQ(found.through("gets_split;gets_split"), 0) << options;
  }
}

TEST_F(Names, EachLambdaIsAFunctionOfItsOwn) {
  for (const std::string compiler : {"g++", "g++ -flto", "clang++"}) {
    check(compiler + " -O2 -g \"$PROGRAMS/lambdas.cpp\" -o p");
    record("./p");
    int lambdas = 0;
    int instances = 0;
    for (const auto& [name, cost] : stacks("").inclusive_costs()) {
      lambdas += name.starts_with("main::") ? 1 : 0;
      instances += name.starts_with("run<") ? 1 : 0;
    }
    EXPECT_EQ(lambdas, 3) << compiler;
    EXPECT_EQ(instances, 3) << compiler;
  }
}

TEST_F(Names, OfGeneratedCodeFollowTheReuseOfAnAddress) {
  check("gcc -O2 -fno-omit-frame-pointer \"$PROGRAMS/jit.c\" -o jit");
  for (const std::string arguments : {"", "dump"}) {
    check("rm $(pgcollect r.pgdata ./jit " + arguments + ")");
    const Stacks found = stacks();
    EXPECT_GT(found.through("main;runs_first;first script"), found.through("runs_first") / 3) << arguments;
    EXPECT_GT(found.through("main;runs_second;second script"), found.through("runs_second") / 3) << arguments;
    EXPECT_GT(found.through("main;child_runs_inherited;second script"),
              found.through("child_runs_inherited") / 3)
        << arguments;
    EXPECT_GT(found.through("main;child_runs_own;child's script"), found.through("child_runs_own") / 3)
        << arguments;
    EXPECT_EQ(
        found.through("child_runs_own;second script") + found.through("child_runs_inherited;child's script"),
        0)
        << arguments;
    EXPECT_EQ(found.through("main;first script") + found.through("main;second script"), 0) << arguments;
    EXPECT_EQ(found.through("runs_first;second script") + found.through("runs_second;first script"), 0)
        << arguments;
  }
}

TEST_F(Names, OfJavaScriptFunctionsComeFromNode) {
  write("p.js",
        "function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }\n"
        "fibonacci(38); console.log(process.pid);");
  for (const std::string flag : {"--perf-basic-prof", "--perf-prof"}) {
    check("rm -f /tmp/perf-$(pgcollect r.pgdata node " + flag + " p.js).map jit-*.dump");
    int64_t in_fibonacci = 0;
    for (const auto& [name, cost] : stacks().self_costs()) {
      in_fibonacci += name.find("fibonacci") != std::string::npos ? cost : 0;
    }
    EXPECT_GT(in_fibonacci, count("samples") / 4) << flag;
    EXPECT_GT(count("whole_stacks"), count("samples") / 2) << flag;
  }
}

}  // namespace
}  // namespace profgrind::testing
