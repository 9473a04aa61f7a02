// Folded stacks, pprof and perfgrind, in and out.
#include <linux/perf_event.h>

#include "base/byte_writer.h"
#include "tests/support/fixtures.h"
#include "tests/support/pprof_peer.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

using Formats = CommandTest;
using RecordedFormats = LiveTest;

const std::string two_values =
    "samples/count cpu/nanoseconds\n"
    "main 1 10\n"
    "main;(anonymous namespace)::f(int, char const*) 2 -20\n"
    "main;std::vector<int>::at(unsigned long) const;step 2 3 0\n"
    "caf\xc3\xa9 4 40\n";

TEST_F(Formats, CommentsInFoldedStacksAreNoFunctions) {
  write("in", "# recorded 2027\n#runs 3\n# a;b 5\ncpu/nanoseconds\nmain 1\n#\n#private;next 2\n");
  EXPECT_EQ(check("pgconvert in --all-values"), "cpu/nanoseconds\n#private;next 2\nmain 1\n");
}

TEST_F(Formats, AHeapProfileThatIsCutShortSaysSo) {
  const std::string start = "heap profile: 3: 300 [3: 300] @ heapprofile\n1: 100 [1: 100] @ 0x10\n";
  write("cut", start);
  write("whole", start + "2: 200 [2: 200] @ 0x20\n");
  EXPECT_THAT(run("pgconvert cut").err, HasSubstr("100 of the 300 bytes"));
  EXPECT_EQ(run("pgconvert whole").err, "");
}

TEST_F(Formats, FoldedToPprofToFoldedIsTheIdentity) {
  write("in.folded", two_values);
  check("pgconvert in.folded out.pb.gz && gzip -t out.pb.gz");
  EXPECT_THAT(lines_of(check("pgconvert out.pb.gz --all-values")),
              ::testing::UnorderedElementsAreArray(lines_of(two_values)));
  EXPECT_EQ(check("gunzip <out.pb.gz | pgconvert - --all-values"), check("pgconvert in.folded --all-values"));
  EXPECT_EQ(pprof_top(*this, "out.pb.gz"), costs_of(folded("in.folded")));
}

TEST_F(Formats, FoldedStacksAreReadAsPeopleSaveThem) {
  const std::map<std::string, int64_t> expected{{"a;b (x)", 5}, {"a", 1}};
  for (const std::string text : {"a;b (x) 5\na 1\n",
                                 "\xef\xbb\xbf"
                                 "a;b (x) 5\r\na 1\r\n",
                                 "\n\na;b (x)\t5\n\n  a   1  ", "a;b (x) 2\ra 1\ra;b (x) 3\r"}) {
    write("in", text);
    EXPECT_EQ(folded("in").values, expected) << text;
    EXPECT_EQ(Stacks(check("gzip <in | pgconvert - -f folded")).values, expected) << text;
  }
}

TEST_F(Formats, BadInputNamesThePlaceAndTheCause) {
  write("bad", "a 1\n\na;b 1,5\n");
  expect_failure("pgconvert bad", 1, "bad: line 3: it should end in a space and a number, not in '1,5'");
  write("large", "a 9223372036854775807\nb 1\n");
  expect_failure("pgconvert large", 1, "more than 64 bits");
  write("in", two_values);
  expect_failure("pgconvert in --value space", 2, "samples and cpu");
  expect_failure("pgconvert in in", 2, "is an input");
  expect_failure("pgconvert in out.pgdata", 2, "--add");
  expect_failure("pgconvert localhost:1/debug/pprof", 1, "No such file");
  expect_failure("pgconvert in -f pprof | head -c 40 | pgconvert -", 1, "cut short");
  expect_failure("pgconvert in | pgconvert -", 1, "callgrind");
}

TEST_F(Formats, ASemicolonInANameSplitsNoFrame) {
  check(
      "printf 'int main() { return 0; }' >p.c && gcc p.c -o p && objcopy --redefine-sym 'main=f<[u8; 4]>' p");
  sample_instructions("p", "'--disassemble=f<[u8; 4]>'");
  EXPECT_THAT(stacks().self_costs(), ElementsAre(::testing::Key("f<[u8, 4]>")));
}

TEST_F(Formats, CallgrindHasEveryValueAsAnEventOfItsOwn) {
  write("in", "alloc-space/bytes alloc_space/bytes 9/count\nmain;f 1 2 3\n");
  CallgrindFile file(check("pgconvert in --value alloc_space"));
  EXPECT_EQ(file.header["events"], "alloc_space alloc_space_ value9");
  EXPECT_EQ(file.header["summary"], "2 1 3");
}

TEST_F(Formats, PerfgrindsSamplesMayComeBeforeTheirMapping) {
  check("gcc -O2 -g \"$PROGRAMS/call_tree.c\" -o tree");
  const MappingRecord mapping = mapping_of(path("tree"), 0x10000);
  const uint64_t leaf = 0x10000 + std::stoull(check("nm tree | grep ' leaf$'"), nullptr, 16);
  ByteWriter out;
  const auto add = [&](uint64_t type, std::initializer_list<uint64_t> words, std::string name) {
    name.resize(name.empty() ? 0 : name.size() / 8 * 8 + 8);
    out.little_endian(
        type | uint64_t{PERF_RECORD_MISC_USER} << 32 | (8 + 8 * words.size() + name.size()) << 48, 8);
    for (const uint64_t word : words) out.little_endian(word, 8);
    out.bytes(name);
  };
  add(PERF_RECORD_SAMPLE, {leaf, 2, PERF_CONTEXT_USER, leaf}, "");
  add(PERF_RECORD_MMAP, {1, mapping.start.value, (mapping.size + 4095) / 4096 * 4096, mapping.offset.value},
      mapping.path);
  add(PERF_RECORD_SAMPLE, {0x1234, 0}, "");
  write("old.pgdata", out.written());
  EXPECT_THAT(folded("old.pgdata").self_costs(), ElementsAre(Pair("[unknown]", 1), Pair("leaf", 1)));
}

TEST_F(RecordedFormats, EveryOutputHasTheSameTotalsAndPprofAgrees) {
  check("g++ -std=c++20 -O2 -g \"$SOURCE/demo/words.cpp\" -o program");
  record("-F 1000 ./program");
  const Stacks direct = folded("r.pgdata");
  check("pgconvert r.pgdata out.pb.gz && rm program");
  EXPECT_EQ(pprof_top(*this, "out.pb.gz"), costs_of(direct));
  EXPECT_EQ(folded("out.pb.gz").values, direct.values);
  EXPECT_EQ(direct.total() - direct.through("[unsampled]"), count("samples") * 1'000'000);
  EXPECT_EQ(count("samples", "out.pb.gz"), count("samples"));
  EXPECT_THAT(CallgrindFile(check("pgconvert out.pb.gz")).differences_from(direct), IsEmpty());
  for (const std::string format : {"text", "dot"}) {
    EXPECT_THAT(check("pgconvert out.pb.gz --value samples -f " + format + " | tr -d ,"),
                HasSubstr("total samples: " + std::to_string(count("samples"))));
  }
  const std::string raw = "HOME=$PWD go tool pprof -symbolize=none -raw ";
  EXPECT_THAT(check(raw + "out.pb.gz"), AllOf(HasSubstr("thread:[program]"), HasSubstr("words.cpp:"),
                                              MatchesRegex(".*Mappings\n1: [^\n]*/program [0-9a-f]{40} .*")));
  EXPECT_EQ(check("pgconvert out.pb.gz again.pb.gz && " + raw + "again.pb.gz"), check(raw + "out.pb.gz"));
}

TEST_F(RecordedFormats, APprofProfileWithoutNamesIsSymbolizedWhereItsBinaryIs) {
  check(
      "gcc -O2 -g \"$PROGRAMS/allocations.c\" -o program -Wl,--no-as-needed -lprofiler && "
      "CPUPROFILE=cpu.prof ./program");
  check("mv program away && pgconvert cpu.prof bare.pb.gz");
  EXPECT_EQ(folded("bare.pb.gz").through("main"), 0);
  check("mv away program");
  EXPECT_EQ(folded("bare.pb.gz").values, folded("cpu.prof").values);
  EXPECT_GT(folded("bare.pb.gz").through("main;keeps_much"), 0);
}

}  // namespace

}  // namespace profgrind::testing
