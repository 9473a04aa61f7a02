// Filters, merges and comparisons, held to `go tool pprof` and to arithmetic.
#include <fmt/core.h>

#include <random>

#include "base/text.h"
#include "tests/support/fixtures.h"
#include "tests/support/pprof_peer.h"

namespace profgrind::testing {
namespace {

using Values = std::map<std::string, int64_t>;

class Transforms : public CommandTest {
 protected:
  void write_random_pprof(const std::string& name, uint32_t seed) const {
    std::mt19937 random(seed);
    std::string text = "samples/count cpu/nanoseconds\n";
    for (int row = 0; row < 60; ++row) {
      std::vector<std::string> frames(1 + random() % 7);
      for (std::string& frame : frames) frame = fmt::format("f{}", random() % 9);
      const auto count = 1 + random() % 50;
      text += fmt::format("{} {} {}\n", join(frames, ";"), count, count * 1'000'000);
    }
    write("random", text);
    check("pgconvert random " + name);
  }
};

TEST_F(Transforms, GiveTheNumbersOfPprof) {
  write_random_pprof("a.pb.gz", 1);
  write_random_pprof("b.pb.gz", 2);
  for (const auto& [ours, theirs] : std::map<std::string, std::string>{
           {"--focus 'f[12]'", "-focus 'f[12]'"},
           {"--focus f1 --ignore f2 --hide 'f[13]'", "-focus f1 -ignore f2 -hide 'f[13]'"},
           {"--hide 'f[0-6]'", "-hide 'f[0-6]'"},
           {"--add b.pb.gz --add b.pb.gz", "b.pb.gz b.pb.gz"},
           {"--base b.pb.gz --ignore f4", "-diff_base b.pb.gz -ignore f4"},
           {"--base b.pb.gz --normalize", "-normalize -diff_base b.pb.gz"}}) {
    const FunctionCosts expected = pprof_top(*this, theirs + " a.pb.gz");
    EXPECT_EQ(costs_of(folded("a.pb.gz " + ours)), expected) << ours;
    check("pgconvert a.pb.gz out.pb.gz " + ours);
    EXPECT_EQ(pprof_top(*this, "out.pb.gz"), expected) << ours;
  }
}

TEST_F(Transforms, AFilterThatLeavesNothingSaysSo) {
  write("in", "main;f 1\n");
  for (const std::string format : {"callgrind", "pprof", "folded", "text", "dot", "html"}) {
    const Outcome outcome = run("pgconvert in --ignore '^f$' -f " + format);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("--ignore '^f$' leaves no samples"));
  }
  expect_failure("pgconvert in --focus '('", 2, "no regular expression");
  expect_failure("pgconvert in --time 1:2", 1, "no times");
  expect_failure("pgconvert in --thread 1", 1, "which thread");
  expect_failure("pgconvert in --by process", 1, "which process");
  expect_failure("pgconvert in --time 2:1", 2, "rising seconds");
}

TEST_F(Transforms, RepeatedPatternsKeepTheirFlagsToThemselves) {
  write("in", "foo 1\nbar 2\nBAR 4\n");
  EXPECT_EQ(folded("in --focus '(?i)FOO' --focus '^BAR'").values, (Values{{"BAR", 4}, {"foo", 1}}));
}

TEST_F(Transforms, APatternThatIsAShownNameMeansThatName) {
  write("in", "main;[kernel] 1\nmain;run(int, char**) 2\nmain;V<int>::operator[](int) 4\nmain_loop 8\n");
  for (const auto& [pattern, total] :
       Values{{"[kernel]", 1}, {"run(int, char**)", 2}, {"V::operator[]", 4}, {"main", 7}, {"main.*", 15}}) {
    EXPECT_EQ(folded("in --focus '" + pattern + "'").total(), total) << pattern;
    EXPECT_EQ(folded("in --ignore '" + pattern + "'").total(), 15 - total) << pattern;
  }
  EXPECT_EQ(folded("in --hide '[kernel]'").values.at("main"), 1);
  EXPECT_THAT(check("pgconvert in --list '[kernel]'"), AllOf(HasSubstr("[kernel]"), Not(HasSubstr("main"))));
  EXPECT_THAT(run("pgconvert in --focus main").err, HasSubstr("does not match main_loop; 'main.*' does"));
}

TEST_F(Transforms, ValuesAreMatchedByNameOrTheMismatchIsNamed) {
  write("a", "samples/count cpu/nanoseconds\nf 1 10\n");
  write("b", "cpu/nanoseconds samples/count\nf 20 2\n");
  write("c", "samples/count\nf 4\n");
  EXPECT_EQ(check("pgconvert a --add b --all-values"), "samples/count cpu/nanoseconds\nf 3 30\n");
  expect_failure("pgconvert a --add c", 1,
                 "a has samples/count and cpu/nanoseconds, but c has samples/count; '--value samples'");
  EXPECT_EQ(check("pgconvert a --add b --add c --value samples -f folded"), "f 7\n");
}

TEST_F(Transforms, OurFoldedOutputIsNotMistakenForSampleCounts) {
  write("in", "samples/count cpu/nanoseconds\nmain;f 30 30000000\nmain 10 10000000\n");
  check("pgconvert in time.folded && pgconvert in count.folded --value samples");
  for (const std::string files : {"in --base time.folded", "time.folded --base in"}) {
    expect_failure("pgconvert " + files, 1, "'--value cpu'");
    expect_failure("pgconvert --value samples " + files, 1, "time.folded has no header");
    EXPECT_THAT(folded("--value cpu " + files).values, IsEmpty());
  }
  EXPECT_THAT(folded("in --base count.folded --value samples").values, IsEmpty());
  EXPECT_THAT(folded("in --base in --base in --base in").values, IsEmpty());
}

TEST_F(Transforms, CyclesAreBrokenByTheShownValue) {
  write("in", "x/count y/count\nmain;a;b 9 1\nmain;b;a 1 9\n");
  EXPECT_THAT(check("pgconvert in --value x"), AllOf(HasSubstr("a'callee"), Not(HasSubstr("b'callee"))));
  EXPECT_THAT(check("pgconvert in --value y"), AllOf(HasSubstr("b'callee"), Not(HasSubstr("a'callee"))));
}

TEST_F(Transforms, ADifferenceDropsZeroStacksAndKeepsOtherValuesOnRequest) {
  write("old", "allocated/bytes kept/bytes\nmain;same 5 5\nmain;grown 1 1\nmain;gone 7 7\n");
  write("new", "allocated/bytes kept/bytes\nmain;same 5 5\nmain;grown 4 2\n");
  EXPECT_EQ(folded("new --base old --value allocated").values,
            (Values{{"main;gone", -7}, {"main;grown", 3}}));
  EXPECT_EQ(folded("new --base old --drop-negative").values, (Values{{"main;grown", 1}}));
  EXPECT_EQ(check("pgconvert new --base old --diff-values allocated --all-values"),
            "allocated/bytes kept/bytes\nmain;gone -7 0\nmain;grown 3 2\nmain;same 0 5\n");
  EXPECT_EQ(check("pgconvert new --base new -f pprof | pginfo - --json | grep '\"samples\"'"),
            "  \"samples\": 0,\n");
  CallgrindFile file(check("pgconvert new --base old --value allocated"));
  EXPECT_EQ(file.header["events"],
            "allocated_increase allocated_after allocated_before kept_after kept_before");
  EXPECT_EQ(file.header["summary"], "3 9 13 7 13");
}

TEST_F(Transforms, NamesThatDifferOnlyInBracketsStayApart) {
  write("old", "work [T=int] 10\nwork [T=float] 1\n");
  write("new", "work [T=int] 1\nwork [T=float] 10\n");
  check("pgconvert old old.pb.gz");
  EXPECT_EQ(folded("new --base old.pb.gz").values, (Values{{"work [T=float]", 9}, {"work [T=int]", -9}}));
}

TEST_F(Transforms, AValueThatIsNotComparedHasNoBase) {
  write("old", "a/count b/count\nf 1 2\n");
  write("new", "a/count b/count\nf 3 7\n");
  EXPECT_THAT(check("pgconvert new --base old --diff-values a -f text"),
              AllOf(HasSubstr("total b: 7"), Not(HasSubstr("+"))));
  EXPECT_THAT(check("pgconvert new --base old -f text --ignore ''"), HasSubstr("where b was 2"));
}

TEST_F(Transforms, NormalizingLosesNoSmallCounts) {
  std::string many;
  for (int i = 0; i < 1000; ++i) many += fmt::format("main;f{} 1\n", i);
  write("new", many);
  write("old", "old 300\n");
  EXPECT_EQ(folded("new --base old --normalize").through("main"), 300);
}

TEST_F(Transforms, MergingCopiesTakesTheMemoryOfOne) {
  std::string text;
  for (int i = 0; i < 20'000; ++i) {
    text += fmt::format("main;group{};function_with_a_long_name_{} 1\n", i % 100, i);
  }
  write("in", text);
  const auto peak = [&](int copies) {
    return std::stod(
        check(fmt::format("ASAN_OPTIONS=quarantine_size_mb=1 /usr/bin/time -f %M pgconvert in out.folded "
                          "$(yes -- --add=in | head -n {}) 2>&1",
                          copies)));
  };
  const double few = peak(4);
  EXPECT_LT(peak(40), 1.5 * few);
  EXPECT_EQ(Stacks(read("out.folded")).total(), 41 * 20'000);
}

using RecordedTransforms = LiveTest;

THREADED_TEST(RecordedTransforms, HidingALibraryChargesTheCallingLine) {
  check("g++ -std=c++20 -O2 -g \"$SOURCE/demo/words.cpp\" -o program");
  record("./program");
  ASSERT_GT(stacks("--focus '^std::'").total(), count("samples") / 4);
  const Stacks hidden = stacks("--hide '^std::'");
  EXPECT_EQ(hidden.total(), count("samples"));
  EXPECT_THAT(hidden.inclusive_costs(), Each(::testing::Key(Not(::testing::StartsWith("std::")))));
  for (const CallgrindFile::Row& row : callgrind("--hide '^std::'").rows) {
    if (row.function.find("count_words") != std::string::npos && row.callee.empty() &&
        row.cost > count("samples") / 20) {
      EXPECT_THAT(row.file, ::testing::EndsWith("words.cpp"));
    }
  }
}

THREADED_TEST(RecordedTransforms, ProcessesThreadsAndTimesDivideTheSamples) {
  check("gcc -O2 -pthread \"$PROGRAMS/family.c\" -o family && cp family a_name_longer_than_the_kernel_keeps");
  record("sh -c './family; ./a_name_longer_than_the_kernel_keeps; true'");
  const Stacks by_thread = stacks("-d symbol --by thread");
  EXPECT_EQ(by_thread.total(), count("samples"));
  EXPECT_THAT(by_thread.roots(),
              AllOf(SizeIs(::testing::Ge(6)), Each(MatchesRegex("\\[thread [a-z_]+ [0-9]+\\]"))));
  for (const std::string& root : by_thread.roots()) {
    if (!root.starts_with("[thread family")) continue;
    EXPECT_GE(stacks("-d symbol --thread " + std::to_string(std::stoi(root.substr(root.rfind(' '))))).total(),
              by_thread.through(root));
  }
  const Stacks one = stacks("-d symbol --process a_name_longer_than_the_kernel_keeps --by process");
  EXPECT_THAT(one.roots(), AllOf(SizeIs(2), Each(HasSubstr("[process a_name_longer_t "))));
  // Measured time, such as [unsampled], has no samples, so it is in the callgrind file but not in the counts.
  const std::string sampled = "-d symbol --by thread --ignore '^\\[(unsampled|kernel|lost)'";
  EXPECT_THAT(callgrind(sampled).differences_from(stacks(sampled)), IsEmpty());
  EXPECT_THAT(run("pgconvert r.pgdata --process nothing").err, HasSubstr("family ("));

  const std::string half = std::to_string(static_cast<double>(count("duration_ns")) / 2e9);
  EXPECT_EQ(stacks("-d symbol --time :" + half).total() + stacks("-d symbol --time " + half + ":").total(),
            count("samples"));
  EXPECT_GT(stacks("-d symbol --time :" + half).through("in_thread"), 0);
  EXPECT_EQ(stacks("-d symbol --time :0.02").through("in_main"), 0);
}

THREADED_TEST(RecordedTransforms, OneRecordingInThreeFormatsIsThreeTimesItself) {
  check("gcc -O2 -g \"$PROGRAMS/call_tree.c\" -o tree");
  record("-s ./tree");
  check("pgconvert r.pgdata r.pb.gz && pgconvert r.pgdata r.folded --all-values");
  const Stacks once = stacks("");
  for (const auto& [others, times] :
       std::map<std::string, int64_t>{{"--add r.pb.gz", 2}, {"--add r.pb.gz --add r.folded", 3}}) {
    const Stacks sum = stacks(others);
    EXPECT_EQ(sum.total(), times * once.total());
    EXPECT_EQ(sum.through("main;heavy;leaf"), times * once.through("main;heavy;leaf"));
  }
  for (const std::string base : {"r.pgdata", "r.pb.gz", "r.folded"}) {
    EXPECT_THAT(stacks("--base " + base).values, IsEmpty()) << base;
  }
}

THREADED_TEST(RecordedTransforms, TheFunctionThatGotSlowerComesFirstAfterARebuild) {
  check(
      "gcc -O2 -g \"$PROGRAMS/two_builds.c\" -o program && pgcollect old.pgdata ./program && gcc -O2 -g "
      "-DSLOWER \"$PROGRAMS/two_builds.c\" -o program");
  record("./program");
  EXPECT_THAT(lines_of(check("pgconvert r.pgdata --base old.pgdata -f text | sed '1,/^$/d'")).at(1),
              MatchesRegex(".* \\+[0-9.]+% .* program +parse"));
  Values increases;
  for (const CallgrindFile::Row& row : callgrind("--base old.pgdata").rows) {
    increases[row.function] += row.callee.empty() ? row.cost : 0;
  }
  EXPECT_EQ(std::ranges::max_element(increases, {}, &Values::value_type::second)->first, "parse");
  EXPECT_EQ(increases["parse"], stacks("--base old.pgdata").self_costs()["parse"]);
  EXPECT_THAT(stacks("--base old.pgdata").inclusive_costs(),
              Each(::testing::Key(Not(HasSubstr("[program]")))));
}

}  // namespace

}  // namespace profgrind::testing
