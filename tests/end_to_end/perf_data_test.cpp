// perf's own recordings, held to `perf report`.
#include "base/text.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class PerfData : public LiveTest {
 protected:
  void SetUp() override {
    if (run("perf --version").status != 0) SKIP_BECAUSE("perf is not installed");
    LiveTest::SetUp();
  }
  void build() const {
    check("gcc -O2 -g -fno-omit-frame-pointer -pthread \"$PROGRAMS/family.c\" -o family");
  }

  static std::string perf_record(const std::string& options) {
    return "HOME=$PWD perf record -q --no-bpf-event --user-callchains " + options + " ";
  }

  // Periods by object, for each event.
  std::vector<std::map<std::string, int64_t>> perf_report() const {
    std::vector<std::map<std::string, int64_t>> events;
    for (const std::string& text :
         lines_of(check("perf report -i perf.data --no-children -g none --sort dso -F period,dso --stdio"))) {
      std::string_view line = text;
      if (line.starts_with("# Samples")) events.emplace_back();
      if (const std::optional<int64_t> period = parse_integer(take_word(line))) {
        events.back()[trim(line).starts_with("[kernel") ? "[kernel]" : std::string(trim(line))] += *period;
      }
    }
    return events;
  }
};

class PerfDataForms : public PerfData, public ::testing::WithParamInterface<std::string> {};

TEST_P(PerfDataForms, HaveTheTotalsAndObjectsOfPerfReport) {
  build();
  check(perf_record("-e cpu-clock -F 1000 " + GetParam()) + "./family" +
        (GetParam().ends_with("-o -") ? " >perf.data" : ""));
  const auto expected = perf_report();
  EXPECT_EQ(folded("perf.data -d object").values, expected.at(0));
  if (expected.size() > 1) {
    EXPECT_EQ(folded("perf.data -d object --value page-faults").values, expected.at(1));
  }
  EXPECT_EQ(count("samples", "perf.data"), std::stoll(check("perf script -G -F ip | wc -l")));
  const Stacks stacks = folded("perf.data");
  for (const std::string name : {"in_thread", "in_child", "in_main"}) {
    EXPECT_GT(stacks.through(name), stacks.total() / 10) << name;
  }
  if (GetParam().find("dwarf") != std::string::npos) {
    EXPECT_THAT(stacks.from("__libc_start_main"),
                Contains("__libc_start_main;__libc_start_call_main;main;in_child"));
  }
  if (GetParam().find("--threads") == std::string::npos) {
    EXPECT_EQ(Stacks(check("cat perf.data | pgconvert - -f folded")).values, stacks.values);
  }
}

INSTANTIATE_TEST_SUITE_P(All, PerfDataForms,
                         ::testing::Values("-s", "-g", "--call-graph dwarf", "-z --call-graph dwarf",
                                           "--call-graph dwarf -o -", "-z -g -o -", "-g -e page-faults",
                                           "--threads -g", "--buildid-mmap -g"),
                         test_name);

TEST_F(PerfData, AFrameThatTheKernelsChainSkipsIsUnknown) {
  check("gcc -O2 -fno-omit-frame-pointer -momit-leaf-frame-pointer \"$PROGRAMS/call_tree.c\" -o tree && " +
        perf_record("-e cpu-clock:u -g") + "./tree");
  const Stacks stacks = folded("perf.data");
  EXPECT_GT(stacks.through("main;[unknown];leaf"), 0);
  EXPECT_EQ(stacks.through("main;leaf") + stacks.through("light;leaf"), 0);
}

TEST_F(PerfData, TheBuildIdCacheStandsInForARebuiltProgram) {
  build();
  check(perf_record("-e cpu-clock:u --call-graph dwarf") +
        "./family && gcc \"$PROGRAMS/call_tree.c\" -o family");
  EXPECT_GT(Stacks(check("HOME=$PWD pgconvert perf.data -f folded")).through("main;in_main"), 0);
  const Outcome without = run("HOME=/nonexistent pgconvert perf.data -f folded");
  EXPECT_THAT(Stacks(without.out).self_costs(),
              AllOf(Contains(Pair("[family]", ::testing::Gt(0))), Not(Contains(::testing::Key("leaf")))));
  EXPECT_THAT(without.err, HasSubstr("rebuilt or replaced"));
}

TEST_F(PerfData, AKilledPerfLeavesWhatItHadWritten) {
  check(perf_record("-e cpu-clock:u -F 4000 -m 8 -g") +
        "sh -c 'while [ ! -e stop ] && [ -e perf.data ]; do :; done' & perf=$!;" +
        wait_for("test $(cat perf.data | wc -c) -gt 100000") + "kill -9 $perf; touch stop");
  EXPECT_THAT(run("pginfo perf.data").err, HasSubstr("perf was killed"));
  EXPECT_GT(count("samples", "perf.data"), 100);
}

TEST_F(PerfData, TheOtherByteOrderIsRefusedByName) {
  write("perf.data", "2ELIFREP" + std::string(200, '\0'));
  expect_failure("pgconvert perf.data", 1, "big-endian");
}

}  // namespace

}  // namespace profgrind::testing
