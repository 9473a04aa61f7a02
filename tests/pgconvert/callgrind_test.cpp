// The exact encoding, on stacks that are made up.
#include <random>

#include "base/text.h"
#include "pgconvert/analysis/acyclic.h"
#include "pgconvert/writers/output_format.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

// Calls come from two sites in each function.
Profile profile_of_stacks(const Stacks& stacks) {
  Replay replay;
  Recording& recording = replay.recording;
  recording.threads.add({recording.processes.add({})});
  Module module;
  module.kind = ModuleKind::pseudo;
  recording.code.modules.add(module);
  StackInterner interner(recording.code.stacks);
  std::map<std::string, uint32_t, std::less<>> first_locations;
  for (const auto& [text, value] : stacks.values) {
    StackId stack = no_id<StackId>;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string name(take_until(rest, ';'));
      if (first_locations.try_emplace(name, recording.code.locations.size()).second) {
        const SymbolId symbol = recording.code.symbols.add({{}, {}, {}, name});
        recording.code.locations.add({symbol, {0}});
        recording.code.locations.add({symbol, {1}});
      }
      stack = interner.push(stack,
                            LocationId{first_locations[name] + static_cast<uint32_t>(rest.size() / 3 % 2)});
    }
    replay.add({.weight = value, .stack = stack});
  }
  return replay.to_profile();
}

CallgrindFile encode(const Stacks& stacks) {
  Profile profile = profile_of_stacks(stacks);
  return CallgrindFile(write_callgrind(report_of(profile)));
}

TEST(Callgrind, RecursionAndTruncatedStacksHaveTheirTrueCosts) {
  const auto costs =
      encode(Stacks("main;r;r;r;leaf 10\nmain;a;b;a;b;leaf 20\nmain;a;leaf 5\nmain;t;leaf 15\nt;leaf 50\n"))
          .inclusive_costs();
  EXPECT_THAT(costs, IsSupersetOf(std::map<std::string, int64_t>{
                         {"a", 25}, {"b", 20}, {"r", 10}, {"t", 65}, {"r'2", 10}, {"[all]", 100}}));
}

TEST(Callgrind, TheLighterCallOfACycleGivesWay) {
  const CallgrindFile file = encode(Stacks("main;a;b;leaf 60\nmain;b;a;leaf 40\n"));
  EXPECT_THAT(file.inclusive_costs(), IsSupersetOf(std::map<std::string, int64_t>{
                                          {"a", 100}, {"b", 100}, {"a'callee", 40}, {"b'caller1", 40}}));
  EXPECT_THAT(file.lines("a", "b"), SizeIs(1));
}

TEST(Callgrind, RandomRecursiveStacksAreEncodedExactly) {
  for (uint32_t seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    const size_t function_count = 1 + random() % (seed % 2 == 0 ? 6 : 40);
    Stacks stacks;
    for (size_t i = 1 + random() % 40; i > 0; --i) {
      std::vector<std::string> frames(1 + random() % 20);
      for (std::string& frame : frames) frame = "f" + std::to_string(random() % function_count);
      stacks.values[join(frames, ";")] += 1 + static_cast<int64_t>(random() % 1000);
    }
    ASSERT_THAT(encode(stacks).differences_from(stacks), IsEmpty()) << "seed " << seed;
    Profile profile = profile_of_stacks(stacks);
    ASSERT_EQ(Stacks(write_folded(report_of(profile))).values, stacks.values) << "seed " << seed;
  }
}

TEST(Callgrind, AVeryDeepStackIsNoProblem) {
  std::vector<std::string> frames(200'000, "f");
  const Stacks stacks(join(frames, ";") + " 1\n");
  EXPECT_THAT(encode(stacks).differences_from(stacks), IsEmpty());
}

TEST(Callgrind, TheCheckerNoticesAWrongFile) {
  const CallgrindFile file = encode(Stacks("main;a 1\nmain;b 2\n"));
  EXPECT_THAT(file.differences_from(Stacks("main;a 1\nmain;a;b 2\n")),
              AllOf(Contains(HasSubstr("invented")), Contains("a shows 1, not 3")));
}

bool reaches(const std::vector<Edge>& edges, uint32_t from, uint32_t to) {
  std::set<uint32_t> reached{from};
  for (size_t before = 0; std::exchange(before, reached.size()) != reached.size();) {
    for (const Edge& edge : edges) {
      if (reached.contains(edge.from)) reached.insert(edge.to);
    }
  }
  return reached.contains(to);
}

TEST(Acyclic, DropsExactlyTheEdgesThatWouldCloseACycle) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto vertex = [&] { return static_cast<uint32_t>(random() % (2 + seed % 20)); };
    std::vector<Edge> edges(random() % 60);
    for (Edge& edge : edges) edge = {vertex(), vertex()};
    const std::vector<bool> kept = keep_acyclic(22, edges);
    std::vector<Edge> so_far;
    for (size_t i = 0; i < edges.size(); ++i) {
      ASSERT_EQ(kept[i], !reaches(so_far, edges[i].to, edges[i].from)) << "seed " << seed;
      if (kept[i]) so_far.push_back(edges[i]);
    }
  }
}

}  // namespace
}  // namespace profgrind::testing
