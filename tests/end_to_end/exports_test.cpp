// The outputs that show times and flames outside the page: --waits, -f firefox and -f svg.
#include "tests/support/fixtures.h"
#include "tests/support/invented_recording.h"

namespace profgrind::testing {
namespace {

class Exports : public CommandTest {};
class Waits : public PrivilegedTest {};

TEST_F(Waits, ALongWaitIsOneAndShortOnesInTheSameStackStayApart) {
  write("p.c",
        "#include <unistd.h>\n"
        "__attribute__((noinline)) int nap(void) { return usleep(1100000) + 1; }\n"
        "int main(void) { nap(); for (int i = 0; i < 20; ++i) usleep(5000); }\n");
  check("gcc -O1 -g p.c -o p && pgcollect r.pgdata --off-cpu ./p");
  write("waits", check("pgconvert r.pgdata --waits --top 0"));
  EXPECT_THAT(
      check("sed -n '/^   1 /,/^   2 /p' waits"),
      MatchesRegex(R"( +1 +[0-9.]+ s +[1-9]\.[0-9]+ s  p \([0-9]+\).* nap  p\.c:2.* main  p\.c:3.*)"));
  EXPECT_GE(std::stoi(check("grep -cE ' ([5-9]|[0-9]{2,})\\.[0-9]+ ms  p ' waits")), 10);
}

TEST_F(Exports, WaitsNeedARecordingThatHasThem) {
  write("in", "main 1\n");
  expect_failure("pgconvert in --waits", 1, "--off-cpu");
}

TEST_F(Exports, TheFirefoxFormatHasEachThreadsStacksAndWaits) {
  if (run("command -v node").status != 0) SKIP_BECAUSE("node is not installed");
  write("r.pgdata",
        invent_recording({.threads = 5, .samples_per_thread = 200, .functions = 8, .stacks = 30}));
  write("read.js", R"(
    const {shared: {stackTable, frameTable, funcTable, stringArray}, threads} =
        JSON.parse(require("zlib").gunzipSync(require("fs").readFileSync("r.json.gz")));
    const spell = stack => (stackTable.prefix[stack] === null ? "" : spell(stackTable.prefix[stack]) + ";") +
                           stringArray[funcTable.name[frameTable.func[stackTable.frame[stack]]]];
    const {samples, markers} = threads.find(({name, tid, pid}) => name === "t2" && tid === 102 && pid === "100");
    const print = (stack, milliseconds) => console.log(spell(stack), Math.round(milliseconds * 1e6));
    if (process.argv[2]) markers.data.forEach(({cause}, i) => print(cause.stack, markers.endTime[i] - markers.startTime[i]));
    else samples.stack.forEach((stack, i) => print(stack, samples.weight[i]));
  )");
  check("pgconvert r.pgdata r.json.gz --value wall");
  EXPECT_EQ(Stacks(check("node read.js")).values, folded("r.pgdata --thread t2 --value wall").values);
  EXPECT_EQ(Stacks(check("node read.js markers")).values, folded("r.pgdata --thread t2 --value wait").values);
}

TEST_F(Exports, TheFlameGraphHasBoxesAsWideAsTheirCostsAndTreatsNamesAsText) {
  write("in", "main;<b>&amp\xff;leaf 75\nmain;leaf 25\n");
  // Each box as its title, x and width.
  write("boxes.sed", R"sed(s|.*<title>(.*)</title><rect x="([0-9]+)[^w]*width="([0-9]+).*|\1 \2 \3|p)sed");
  const auto boxes = [&](const std::string& options) {
    return lines_of(check("pgconvert in out.svg " + options + " && sed -Enf boxes.sed out.svg"));
  };
  EXPECT_THAT(boxes(""), ElementsAre("all: 100 (100.00%) 10 1179", "main: 100 (100.00%) 10 1179",
                                     "&lt;b&gt;&amp;amp\ufffd: 75 (75.00%) 10 884",
                                     "leaf: 25 (25.00%) 895 294", "leaf: 75 (75.00%) 10 884"));
  EXPECT_EQ(boxes("--inverted").at(1), "leaf: 100 (100.00%) 10 1179");
}

TEST_F(Exports, TheFlameGraphOfAComparisonIsRedAndBlue) {
  write("old", "main;slower 300\nmain;faster 300\n");
  write("new", "main;slower 600\nmain;faster 100\n");
  check("pgconvert new --base old out.svg");
  const auto redness = [&](const std::string& title) {
    const int color = std::stoi(check("grep -F '" + title + "' out.svg | sed 's/.*fill=\"#//'"), nullptr, 16);
    return (color >> 16) - (color & 255);
  };
  EXPECT_GT(redness("slower: +300 (+50.00%), from 300 to 600"), 80);
  EXPECT_LT(redness("faster: -200 (-33.33%), from 300 to 100"), -80);
}

}  // namespace
}  // namespace profgrind::testing
