// Profiles from libprofiler and libtcmalloc, held to google-pprof and to arithmetic.
#include <cmath>

#include "base/text.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Gperftools : public CommandTest {
 protected:
  // google-pprof cannot place a position-independent program whose path has a space.
  void build(const std::string& library) const {
    check("gcc -O2 -g -no-pie \"$PROGRAMS/allocations.c\" -o program -Wl,--no-as-needed -l" + library);
  }

  // The first column of `google-pprof --text`, for the program's own functions.
  std::map<std::string, int64_t> peer(const std::string& arguments) const {
    std::map<std::string, int64_t> costs;
    for (const std::string& line : lines_of(
             check("google-pprof --text --no-auto-signal-frm ./program " + arguments + " | grep keeps_"))) {
      if (std::stoll(line) != 0) costs[line.substr(line.rfind(' ') + 1)] = std::stoll(line);
    }
    return costs;
  }
};

TEST_F(Gperftools, ACpuProfileAgreesWithGooglePprof) {
  build("profiler");
  check("CPUPROFILE=cpu.prof ./program");
  const Stacks stacks = folded("cpu.prof --value samples");
  EXPECT_THAT(peer("cpu.prof"), AllOf(SizeIs(2), IsSubsetOf(stacks.self_costs())));
  EXPECT_THAT(stacks.from("main"), Contains("main;keeps_much"));
  EXPECT_EQ(folded("cpu.prof").total(), stacks.total() * 10'000'000);
}

TEST_F(Gperftools, AHeapProfileHasWhatWasAllocatedAndKept) {
  build("tcmalloc");
  check("HEAPPROFILE=p ./program && mv p.*.heap heap");
  EXPECT_THAT(folded("heap").self_costs(),
              IsSupersetOf({Pair("keeps_much", 3'000'000), Pair("keeps_little", 1'000'000)}));
  EXPECT_EQ(folded("heap").through("keeps_nothing"), 0);
  check("pgconvert heap flat.pb.gz -m flat");
  EXPECT_EQ(folded("flat.pb.gz").values, folded("heap").self_costs());
  EXPECT_EQ(folded("heap --value alloc_space").through("main;keeps_nothing"), 500'000);
  EXPECT_THAT(peer("--alloc_objects heap"),
              AllOf(SizeIs(3), IsSubsetOf(folded("heap --value alloc_objects").self_costs())));
}

TEST_F(Gperftools, ARebuiltProgramLendsNoNames) {
  build("profiler");
  check(
      "CPUPROFILE=cpu.prof ./program && touch -d '1 minute ago' cpu.prof && cp program new && mv new "
      "program");
  EXPECT_EQ(folded("cpu.prof").through("keeps_much"), 0);
  EXPECT_GT(folded("cpu.prof --binary program").through("keeps_much"), 0);
}

TEST_F(Gperftools, SampledHeapsAndContentionAreScaled) {
  write("heap", "heap profile: 2: 2048 [2: 2048] @ heap_v2/524288\r\n 2: 2048 [2: 2048] @ 0x10 0x20\r\n");
  EXPECT_EQ(folded("heap").total(), static_cast<int64_t>(2048 / (1 - std::exp(-1024.0 / 524288))));
  write("locks",
        "--- contentionz 1 ---\ncycles/second = 2000000000\nsampling period = 100\n 4000 3 @ 0x10\n");
  EXPECT_EQ(folded("locks --value contentions").total(), 300);
  EXPECT_EQ(folded("locks --value delay").total(), 200'000);
  write("bad", "heap profile: 1: 8 [1: 8] @ heapprofile\n 1: 8 [1: 8] @ 0x10\n 1: 8 @ 0x10\n");
  expect_failure("pginfo bad", 1, "line 3");
}

}  // namespace

}  // namespace profgrind::testing
