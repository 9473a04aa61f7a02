// The views for a terminal, held to the folded stacks that they are made from.
#include <fmt/core.h>

#include <random>

#include "base/text.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class Exploring : public CommandTest {
 protected:
  // Writes the file `in`. Its stacks are over the functions a to e, with recursion, and sum to less than
  // 1,000.
  Stacks write_random_stacks(unsigned seed) const {
    std::mt19937 random(seed);
    std::string text;
    for (int line = 0; line < 60; ++line) {
      for (auto depth = random() % 6; depth > 0; --depth) {
        text += fmt::format("{:c};", 'a' + static_cast<int>(random() % 5));
      }
      text += fmt::format("{:c} {}\n", 'a' + static_cast<int>(random() % 5), 1 + random() % 9);
    }
    write("in", text);
    return Stacks(text);
  }

  // The first number of each row of a tree, by the path that its indentation gives.
  std::map<std::string, int64_t> tree_costs(const std::string& options) const {
    const std::vector<std::string> lines = lines_of(check("pgconvert in --min-node 0 " + options));
    const size_t first_column = lines.at(3).find("function");
    std::map<std::string, int64_t> costs;
    std::string path;
    for (const std::string& line : std::span(lines).subspan(4)) {
      path.resize(line.size() - 1 - first_column, ';');
      costs[path += line.back()] = std::stoll(line);
    }
    return costs;
  }
};

TEST_F(Exploring, TreesHaveTheCostOfEachPathFromTheRootsOrTheLeaves) {
  const Stacks stacks = write_random_stacks(1);
  std::map<std::string, int64_t> from_roots;
  std::map<std::string, int64_t> from_leaves;
  for (const auto& [stack, cost] : stacks.values) {
    const std::string reversed(stack.rbegin(), stack.rend());
    for (size_t size = 1; size <= stack.size(); size += 2) {
      from_roots[stack.substr(0, size)] += cost;
      from_leaves[reversed.substr(0, size)] += cost;
    }
  }
  EXPECT_EQ(tree_costs("--tree"), from_roots);
  EXPECT_EQ(tree_costs("--inverted"), from_leaves);
}

TEST_F(Exploring, CallersAndCalleesCountEachStackOnce) {
  const Stacks stacks = write_random_stacks(2);
  std::map<std::string, int64_t> expected;
  for (const std::string other : {"a", "b", "c", "d", "e"}) {
    expected["called by:" + other] = stacks.through(other + ";c");
    expected["calls:" + other] = stacks.through("c;" + other);
  }
  std::map<std::string, int64_t> shown;
  std::string list;
  for (const std::string& line : lines_of(check("pgconvert in --callers c | tail -n +6"))) {
    if (line.ends_with(':')) {
      list = trim(line);
    } else {
      shown[list + line.back()] = std::stoll(line);
    }
  }
  EXPECT_EQ(shown, expected);
}

TEST_F(Exploring, JsonHasTheSelfAndInclusiveCosts) {
  const Stacks stacks = write_random_stacks(3);
  const auto column = [&](const std::string& field) {
    return Stacks(
               check(fmt::format(
                   R"(pgconvert in -f json | perl -MJSON::PP -0ne 'print "$_->{{name}} $_->{{{}}}\n" for @{{decode_json($_)->{{functions}}}}')",
                   field)))
        .values;
  };
  EXPECT_EQ(column("self"), stacks.self_costs());
  EXPECT_EQ(column("inclusive"), stacks.inclusive_costs());
}

TEST_F(Exploring, ShowKeepsOnlyMatchingFramesAndRecursionCollapses) {
  write("in", "main;f;f;f;leaf 1\nmain;p;q;p;q;leaf 2\nmain;leaf;other 4\nother 8\n");
  EXPECT_THAT(folded("in --show 'main|leaf'").values, ElementsAre(Pair("main;leaf", 7)));
  EXPECT_THAT(folded("in --collapse-recursion --focus 'f$|q' --ignore other").values,
              ElementsAre(Pair("main;f;leaf", 1), Pair("main;p;q;leaf", 2)));
}

// Runs a shell in a tmux server of its own, with 70 columns.
class InTerminal : public CommandTest {
 protected:
  void SetUp() override {
    write("in",
          "objects/count things/count\nmain;parse;scan 6 50\nmain;parse 1 20\nmain;print;scan 2 10\nmain;" +
              std::string(200, 'w') + " 30 1\n");
    check("SHELL=/bin/sh tmux -S socket -f /dev/null new-session -d -x 70 -y 20 'PS1=ready: sh'");
    screen_with("ready:");
  }
  void TearDown() override { run("tmux -S socket kill-server"); }

  // Waits until a line of the screen matches the extended regular expression.
  std::string screen_with(const std::string& pattern, const std::string& options = "") const {
    return check(wait_for(fmt::format("tmux -S socket capture-pane -p {} >screen && grep -qE '{}' screen",
                                      options, pattern)) +
                 "cat screen");
  }
  std::string press(const std::string& keys, const std::string& pattern) const {
    check("tmux -S socket send-keys " + keys);
    return screen_with(pattern);
  }
};

TEST_F(InTerminal, TheDefaultIsATableThatFitsAndHasColor) {
  const std::vector<std::string> lines = lines_of(press("'pgconvert in' Enter", "more; --top"));
  EXPECT_THAT(lines, IsSupersetOf({MatchesRegex(" +60 +74.07% +60 +74.07% +scan"),
                                   MatchesRegex(" +1 .* w+\\.\\.\\.w+")}));
  EXPECT_THAT(lines, Not(Contains(HasSubstr("main"))));
  EXPECT_THAT(screen_with("scan", "-e"), HasSubstr("\x1b[31m"));
  press("'clear; NO_COLOR=1 pgconvert in; pgconvert in | head -n 1' Enter", "# callgrind");
  EXPECT_THAT(screen_with("scan", "-e"), Not(HasSubstr("\x1b[")));
}

TEST_F(InTerminal, TheBrowserAnswersItsKeys) {
  press("'pgconvert in --interactive' Enter", " 20 +24.69% +70 +86.42% +parse");
  EXPECT_THAT(lines_of(press("Enter", "called by:")),
              IsSupersetOf({MatchesRegex(" +50 +61.73% +parse"), MatchesRegex(" +10 +12.35% +print")}));
  EXPECT_THAT(press("Left / pri Enter f", "with focus print: 10 "), Not(HasSubstr("parse")));
  press("u", "parse");
  press("g x", " 70 +86.42% +70 +86.42% +parse");
  press("u T", " 50 +61.73% +50 +scan");
  press("i", " 60 +74.07% +\\+ scan");
  press("Right", " 10 +12.35% +\\+ print");
  press("F Tab", "total objects: 39");
  press("'?'", "annotated source");
  EXPECT_THAT(press("q", "^ready:$"), Not(HasSubstr("total")));
}

TEST_F(InTerminal, TheBrowserAnnotatesSourceAndInstructions) {
  check("cp \"$PROGRAMS/two_builds.c\" \"$PROGRAMS/spin.h\" . && gcc -O2 -g two_builds.c -o program");
  sample_instructions("program", "--disassemble=steady", "head -n 4");
  press("'pgconvert r.pgdata --interactive' Enter", "100.00% .* steady");
  press("f a", "% +[0-9]+ +SPIN.10");
  press("d", "25.00% +25.00% +[0-9a-f]+  [a-z]");
}

TEST_F(InTerminal, TheBrowserRestoresTheTerminalHoweverItEnds) {
  write("browse",
        "trap : INT; stty -g >before; sh -c 'echo $$ >pid; exec pgconvert in --interactive'\nstty -g | cmp - "
        "before && echo restored $1\n");
  for (const std::string ending : {"q", "C-c", "TERM", "SEGV"}) {
    press("'ulimit -c 0; clear; sh browse " + ending + "' Enter", "q quit");
    check(ending.size() < 4 ? "tmux -S socket send-keys " + ending : "kill -" + ending + " $(cat pid)");
    screen_with("restored " + ending);
    EXPECT_EQ(check("tmux -S socket display-message -p '#{alternate_on} #{cursor_flag}'"), "0 1\n") << ending;
  }
}

}  // namespace
}  // namespace profgrind::testing
