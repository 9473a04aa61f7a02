// The table, the listings and the graph.
#include <fmt/core.h>

#include "base/text.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Reports : public CommandTest {
 protected:
  // One sample on each instruction of `steady`.
  void sample_program() const {
    check("cp \"$PROGRAMS/two_builds.c\" \"$PROGRAMS/spin.h\" . && gcc -O2 -g two_builds.c -o program");
    sample_instructions("program", "--disassemble=steady");
  }
};

TEST_F(Reports, TheTableHasHumanUnitsAndSortsByEitherCost) {
  write("in", "space/bytes time/nanoseconds\nmain;a 3145728 1500000000\nmain;b 512 2500\n");
  EXPECT_THAT(lines_of(check("pgconvert in --top 2")),
              ::testing::IsSupersetOf({MatchesRegex(" +1.50 s +99.99% +1.50 s +99.99% +- +a"),
                                       MatchesRegex(" +2.50 us +0.01% .* b"), MatchesRegex(".1 more.*")}));
  EXPECT_THAT(lines_of(check("pgconvert in --cum --value space")).at(4),
              MatchesRegex(" +0 +0.00% +3.00 MiB +100.00% +- +main"));
}

TEST_F(Reports, LongNamesAreShortenedButStayApart) {
  const std::string arguments(200, 'T');
  write("in", fmt::format("sort<{0}1>(int) 2\nsort<{0}2>(int) 1\n", arguments));
  EXPECT_THAT(lines_of(check("pgconvert in -f text")),
              IsSupersetOf({MatchesRegex(" +2 .* sort"), MatchesRegex(" +1 .* sort .#2.")}));
  EXPECT_THAT(check("pgconvert in -f text --names full"), HasSubstr(arguments));
}

TEST_F(Reports, TheListingHasTheFunctionsOwnLinesWithTheirCosts) {
  sample_program();
  const std::string listing = check("pgconvert r.pgdata --list '^steady$' --value samples");
  const uint32_t line = marked_line("two_builds.c", "steady");
  int64_t cost = 0;
  for (const CallgrindFile::Row& row : callgrind().rows) {
    cost += row.callee.empty() && row.line == line ? row.cost : 0;
  }
  EXPECT_THAT(lines_of(listing),
              Contains(MatchesRegex(fmt::format(" +{0} .*% +{0} .*% +{1} +SPIN.10.*", cost, line))));
  EXPECT_THAT(listing, AllOf(HasSubstr("void steady(void) {"), Not(HasSubstr("never_called"))));
  EXPECT_THAT(lines_of(check("pgconvert r.pgdata --files")).at(4), MatchesRegex(".*100.00% .*/two_builds.c"));
  expect_failure("pgconvert r.pgdata --list nothing", 1, "no function with a cost matches");
}

TEST_F(Reports, TheDisassemblyHasTheInstructionsOfObjdump) {
  check("echo 'int f(int x) { return x * x + 7; } int main(void) { return f(1); }' >p.c");
  for (const std::string compiler : {"gcc", "i686-linux-gnu-gcc", "aarch64-linux-gnu-gcc"}) {
    check(compiler + " -g p.c -o p");
    sample_instructions("p", "--disassemble=main", "head -n 2");
    const std::string listing = check("pgconvert r.pgdata --disasm main --value samples");
    for (const std::string& line : lines_of(check(
             objdump("p") + " -d --disassemble=main p | grep '^ ' | grep -P '\\t.*\\t' | cut -d: -f1"))) {
      EXPECT_THAT(listing, HasSubstr(" " + std::string(trim(line)) + "  ")) << compiler;
    }
    EXPECT_THAT(listing,
                AllOf(HasSubstr("<f>"), HasSubstr("  ret"), HasSubstr("50.00%"), HasSubstr("; p.c:1")))
        << compiler;
  }
}

TEST_F(Reports, AnImportedProfileReadsSourceOnlyFromANamedDirectory) {
  sample_program();
  check("pgconvert r.pgdata in.pb.gz && mkdir other && ln -s ../two_builds.c other/two_builds.c");
  for (const std::string output : {"--list steady", "-f html"}) {
    EXPECT_THAT(check("pgconvert in.pb.gz " + output),
                AllOf(Not(HasSubstr("SPIN")), HasSubstr("--source-dir")));
    EXPECT_THAT(check("pgconvert in.pb.gz --source-dir other " + output), Not(HasSubstr("SPIN")));
    EXPECT_THAT(check("pgconvert in.pb.gz --source-dir . " + output), HasSubstr("SPIN(10)"));
  }
}

TEST_F(Reports, DebugInformationCannotNameAFileThatIsNoSource) {
  write("secret", "password\npassword\n");
  check("ln -s secret link.c && mkfifo pipe.c");
  for (const std::string name : {"secret", "link.c", "pipe.c"}) {
    write("p.c", "#line 1 \"" + path(name) + "\"\nint main(void) { return 0; }\n");
    check("gcc -g p.c -o p");
    sample_instructions("p", "--disassemble=main");
    EXPECT_THAT(check("pgconvert r.pgdata --list main; pgconvert r.pgdata -f html"),
                AllOf(HasSubstr(name), Not(HasSubstr("password"))));
  }
}

TEST_F(Reports, ThePageEmbedsOnlyTheSourceThatWasHitAndSaysSo) {
  sample_program();
  const Outcome page = run("pgconvert r.pgdata -f html");
  EXPECT_THAT(page.out, AllOf(HasSubstr("SPIN(10)"), Not(HasSubstr("SPIN(7777)"))));
  EXPECT_THAT(page.err, HasSubstr("the source of 1 function from 1 file"));
  EXPECT_THAT(check("pgconvert r.pgdata --no-source"), Not(HasSubstr("SPIN")));
}

TEST_F(Reports, TheGraphDashesCallsAcrossWhatItLeavesOut) {
  write("in", "main;big 500\nmain;a;leaf 3\nmain;b;leaf 3\nmain;leaf 100\nmain;r;big;r;big 50\n");
  const std::vector<std::string> plain = lines_of(check("pgconvert in -f dot --min-node 1 | dot -Tplain"));
  EXPECT_THAT(plain, Contains(::testing::StartsWith("node")).Times(4));
  EXPECT_THAT(plain, IsSupersetOf({MatchesRegex("edge .* \" 6\" .* dashed .*"),
                                   MatchesRegex("edge .* \" 100\" .* solid .*"),
                                   MatchesRegex("node .*big.nself 550 .*")}));
  EXPECT_THAT(plain, Contains(MatchesRegex("edge .* \" 50\" .*")).Times(3));
  EXPECT_THAT(lines_of(check("pgconvert in -f dot --top 2 | dot -Tplain")),
              Contains(::testing::StartsWith("node")).Times(2));
}

TEST_F(Reports, TheGraphMarksInlinedCalls) {
  check("g++ -O2 -g \"$PROGRAMS/inlines.cpp\" -o program");
  sample_instructions("program", "-j .text");
  EXPECT_THAT(check("pgconvert r.pgdata -f dot"), HasSubstr("(inlined)"));
  EXPECT_THAT(check("pgconvert r.pgdata -f dot --no-inlines"), Not(HasSubstr("(inlined)")));
}

TEST_F(Reports, ANameIsPlainTextInTheGraph) {
  write("in", "</script><img src=x>\"\\N&lt\xff 1\n");
  const Outcome svg = run("pgconvert in -f dot | dot -Tsvg");
  EXPECT_EQ(svg.err, "");
  EXPECT_THAT(svg.out,
              AllOf(HasSubstr("&lt;/script&gt;&lt;img src=x&gt;&quot;\\N&amp;lt"), Not(HasSubstr("<img"))));
}

}  // namespace

}  // namespace profgrind::testing
