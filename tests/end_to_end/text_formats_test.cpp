// The text of perf script, jemalloc and google-pprof, and the variants of folded stacks.
#include <fmt/core.h>

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

constexpr const char* script_with_chains =
    "Web Content 12/14 [001] 5.000100:       1000 cpu-clock:\n"
    "\tffffffff81000010 vfs_read+0x10 ([kernel.kallsyms])\n"
    "\t          401010 parse(char const*, int (*)(int))+0x4 (/my dir/app)\n"
    "\t          401100 main+0x20 (/my dir/app)\n"
    "\n"
    "worker 12/15 [000] 6.000100:       2000 cpu-clock:\n"
    "\tffffffff81000010 [unknown] ([kernel.kallsyms])\n"
    "\t          401100 main+0x20 (/my dir/app)\n";
constexpr const char* jemalloc_dump =
    "heap_v2/1\n  t*: 3: 96 [0: 0]\n@ 0x10 0x20\n  t*: 3: 96 [0: 0]\n  t0: 3: 96 [0: 0]\nMAPPED_LIBRARIES:\n";

using TextFormats = CommandTest;
using RecordedText = LiveTest;

TEST_F(TextFormats, PerfScriptKeepsThreadsTimesAndKernelFunctions) {
  write("in", script_with_chains);
  EXPECT_THAT(folded("in").values,
              ElementsAre(Pair("main;[kernel]", 2000),
                          Pair("main;parse(char const*, int (*)(int));[kernel];vfs_read", 1000)));
  EXPECT_EQ(folded("in --thread 'Web Content'").total(), 1000);
  EXPECT_EQ(folded("in --time 0.5:").total(), 2000);
}

TEST_F(RecordedText, PerfScriptHasTheSelfCostsOfItsPerfData) {
  if (run("perf --version").status != 0) SKIP_BECAUSE("perf is not installed");
  check("gcc -O2 -fno-omit-frame-pointer -pthread \"$PROGRAMS/family.c\" -o family");
  check("HOME=$PWD perf record -q --no-bpf-event --user-callchains -g -e cpu-clock:u -F 1000 ./family");
  // perf names some of the C library's functions by other aliases.
  const std::string options = " -m flat -d symbol --focus '^in_'";
  const Stacks expected = folded("perf.data" + options);
  EXPECT_THAT(expected.values, SizeIs(3));
  for (const std::string layout : {"", "-G --header --show-mmap-events", "-F comm,tid,period,event,ip,sym"}) {
    check("perf script --no-inline " + layout + " >in");
    EXPECT_EQ(folded("in" + options).values, expected.values) << layout;
    EXPECT_EQ(folded("in").total(), folded("perf.data -d symbol").total()) << layout;
  }
}

TEST_F(TextFormats, AJemallocDumpIsScaledAsByJeprof) {
  check("gcc -O2 -no-pie \"$PROGRAMS/allocations.c\" -o program -Wl,--no-as-needed -ljemalloc");
  check("MALLOC_CONF=prof:true,prof_final:true,lg_prof_sample:14 ./program && mv jeprof.*.heap heap");
  const Stacks peer(
      check("jeprof --text --show_bytes program heap | awk '/keeps_(much|little)/ { print $6, $1 }'"));
  const std::map<std::string, int64_t> costs = folded("heap -d symbol").self_costs();
  EXPECT_THAT(peer.values, SizeIs(2));
  for (const auto& [name, bytes] : peer.values) EXPECT_LE(std::abs(costs.at(name) - bytes), 1) << name;
}

TEST_F(TextFormats, RawOutputOfGooglePprofNeedsNoBinary) {
  check("gcc -O2 -no-pie \"$PROGRAMS/allocations.c\" -o program -Wl,--no-as-needed -lprofiler");
  check("CPUPROFILE=cpu ./program && google-pprof --raw program cpu >raw");
  const Stacks expected = folded("cpu --value samples -d symbol");
  check("rm program");
  EXPECT_EQ(folded("raw").total(), expected.total());
  EXPECT_EQ(folded("raw").through("main;keeps_much"), expected.through("main;keeps_much"));
  EXPECT_GT(expected.through("main;keeps_much"), 0);
}

TEST_F(TextFormats, FoldedStacksMayHaveCommentsFractionsOrTwoSides) {
  write("fractions", "# made by hand in 2020\nmain;a 2\nmain;b 0.25\nmain;b 1.5\n");
  EXPECT_EQ(check("pgconvert fractions -f folded"), "main;a 2\nmain;b 1.75\n");
  write("sides", "main;a 10 25\nmain;b 7 0\n");
  EXPECT_THAT(folded("sides").values, ElementsAre(Pair("main;a", 15), Pair("main;b", -7)));
  write("names", "main;worker 1 5\nmain 2\n");
  EXPECT_THAT(folded("names").values, ElementsAre(Pair("main", 2), Pair("main;worker 1", 5)));
}

TEST_F(TextFormats, CrlfAByteOrderMarkAndBlankLinesChangeNothing) {
  const std::string named = std::string("--- symbol\n0x0f leaf\n0x1f main\n---\n--- heap\n") + jemalloc_dump;
  for (const std::string text :
       {script_with_chains, jemalloc_dump, named.c_str(), "# note\nmain;a 1.5\nmain 2\n",
        "main;a 1 3\nmain 5 2\n", "a/bytes b/count\nmain 1 2\n",
        "heap profile: 1: 8 [1: 8] @ heapprofile\n 1: 8 [1: 8] @ 0x10\n",
        "--- contentionz 1 ---\ncycles/second = 1000\n4 3 @ 0x10\n",
        "             app    12     5.000100:       1000 cpu-clock:            401100 main+0x20 (/app)\n"}) {
    std::string saved = "\xef\xbb\xbf\r\n";
    for (const std::string& line : lines_of(text)) saved += line + "\r\n\r\n";
    write("clean", text);
    write("saved", saved);
    EXPECT_EQ(check("pgconvert saved --all-values"), check("pgconvert clean --all-values")) << text;
  }
}

TEST_F(TextFormats, WhatIsNotReadIsRefusedByItsName) {
  using namespace std::string_literals;
  for (const auto& [contents, name] :
       {std::pair{"--- heapz 1 ---\nformat = java\nresolution = bytes\n"s, "Java's legacy"},
        {"--- contentionz 1 ---\nformat = java\n", "Java's legacy"},
        {"2024-01-01 10:00:00\nFull thread dump OpenJDK 64-Bit Server VM:\n", "thread dump"},
        {"--- threadz 1 ---\n", "thread dump"},
        {"\xff\xfem\0a\0i\0n\0"s, "UTF-16"},
        {"# callgrind format\nevents: Ir\n", "callgrind"}}) {
    write("in", contents);
    expect_failure("pgconvert in", 1, name);
  }
}

}  // namespace
}  // namespace profgrind::testing
