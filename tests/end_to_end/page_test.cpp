// The report page, in headless Chromium.
#include <fmt/core.h>

#include <random>

#include "tests/support/browser.h"
#include "tests/support/fixtures.h"
#include "tests/support/invented_recording.h"

namespace profgrind::testing {
namespace {

const std::string hostile = "</script><img src=x onerror=alert(1)><!--";

class Page : public LiveTest {
 protected:
  void SetUp() override {
    if (run("command -v chromium").status != 0) SKIP_BECAUSE("chromium is not installed");
    browser_ = std::make_unique<Browser>(path("browser"));
  }
  void TearDown() override {
    if (browser_) {
      EXPECT_THAT(browser_->incidents, IsEmpty());
    }
  }

  Browser& open(const std::string& arguments) {
    check("pgconvert " + arguments + " page.html");
    browser_->open(path("page.html"));
    return *browser_;
  }
  Browser& open_example() {
    write("in",
          "bytes/bytes samples/count\nmain;parse;read 1 50\nmain;parse;parse;read 2 10\nmain;draw;read 4 "
          "15\nmain;draw 8 5\nmain;" +
              hostile + " 2048 20\n");
    return open("in --value samples");
  }
  std::vector<std::string> rows(const std::string& table) {
    return browser_->evaluate(
        fmt::format("[...document.querySelectorAll('{} tr')].map(row => [...row.cells].map(cell => "
                    "cell.textContent).join('|'))",
                    table));
  }

 private:
  std::unique_ptr<Browser> browser_;
};

TEST_F(Page, HasExactCostsCallersAndCalleesAndTreatsNamesAsText) {
  Browser& page = open_example();
  EXPECT_THAT(rows("#rows"),
              ElementsAre("75 75.00%|75 75.00%|read|", "20 20.00%|20 20.00%|" + hostile + "|",
                          "5 5.00%|20 20.00%|draw|", "|100 100.00%|main|", "|60 60.00%|parse|"));
  EXPECT_THAT(rows("#details"), ElementsAre("60 60.00%|parse|", "15 15.00%|draw|"));
  page.click("#details tr");
  EXPECT_THAT(rows("#details"),
              ElementsAre("60 60.00%|main|", "10 10.00%|parse|", "60 60.00%|read|", "10 10.00%|parse|"));
  page.click("#rows tr:nth-child(2)");
  EXPECT_EQ(page.text("h2"), hostile);
  EXPECT_EQ(page.evaluate("document.images.length"), 0);
  page.click("#headings th:nth-child(2)");
  EXPECT_THAT(rows("#rows").front(), HasSubstr("main"));
  page.click("#headings th:nth-child(2)");
  EXPECT_THAT(rows("#rows").back(), HasSubstr("main"));
  open("in --value samples --focus '^draw'");
  EXPECT_EQ(page.text("#figures dd"), "20 (20.00%)");
}

TEST_F(Page, ZoomsSearchesInvertsAndKeepsAllThatInItsAddress) {
  Browser& page = open_example();
  page.click_box(0.3, 2);
  EXPECT_THAT(page.text("#status"), MatchesRegex("60 .60.00%.*parse.*"));
  page.click_box(0.95, 3);
  EXPECT_THAT(page.text("#status"), MatchesRegex("10 .10.00%.*parse.*"));
  page.click("#invert");
  page.click_box(0.7, 2);
  EXPECT_THAT(page.text("#status"), MatchesRegex("15 .15.00%.*draw.*"));
  page.click("#search");
  page.type("parse|read");
  EXPECT_EQ(page.text("#matched"), "75 (75.00%) in 2 functions");
  page.click("#theme");

  const std::string looks =
      "[byId('matched').textContent, document.querySelector('main').innerText, "
      "getComputedStyle(document.body).backgroundColor]";
  const std::string address = page.evaluate("location.hash");
  const nlohmann::json before = page.evaluate(looks);
  page.open(path("page.html"));
  for (size_t i = 0; i < before.size(); ++i) EXPECT_NE(page.evaluate(looks)[i], before[i]);
  page.open(path("page.html"), address);
  EXPECT_EQ(page.evaluate(looks), before);
  EXPECT_THAT(page.text("#status"), MatchesRegex("15 .15.00%.*draw.*"));
  page.open(path("page.html"), "#zoom=9.x&function=99&thread=7&value=none&sort=?&search=(");
  EXPECT_EQ(page.text("#figures dd"), "100");
}

TEST_F(Page, WorksByKeyboardAlone) {
  Browser& page = open_example();
  page.press("Tab");
  page.press("ArrowUp");
  EXPECT_EQ(page.text("#figures dd"), "2.01 KiB");
  page.press("ArrowDown");
  for (int i = 0; i < 10 && page.evaluate("document.activeElement.id") != "flame"; ++i) page.press("Tab");
  for (const char* key : {"ArrowDown", "ArrowDown", "ArrowRight", "Enter"}) page.press(key);
  EXPECT_EQ(page.text("h2"), "draw");
  EXPECT_THAT(page.evaluate("location.hash"), HasSubstr("zoom="));
  page.press("Escape");
  EXPECT_THAT(page.evaluate("location.hash"), Not(HasSubstr("zoom=")));
  for (const char* key : {"Tab", "Tab", "Tab", "Tab", "Tab", "ArrowDown", "Enter"}) page.press(key);
  EXPECT_EQ(page.text("h2"), "main");
  for (const char* key : {"/", "d", "r"}) page.press(key);
  EXPECT_EQ(page.text("#matched"), "20 (20.00%) in 1 function");
}

TEST_F(Page, ShowsMoreInRedAndLessInBlueAndRanksNoiseLast) {
  write("old", "main;slower 300\nmain;faster 300\nmain;steady 99400\n");
  write("new", "main;slower 600\nmain;faster 100\nmain;steady 99800\n");
  Browser& page = open("new --base old");
  EXPECT_THAT(rows("#rows"),
              ElementsAre(MatchesRegex(R"(\+300 \+0.30%.*\|300\|600\|\+100.0%\|±[0-9.]+%\|slower\|)"),
                          MatchesRegex(R"(−200 .*\|300\|100\|−66.7%\|±[0-9.]+%\|faster\|)"),
                          MatchesRegex(R"(\+400 .*\|99,400\|99,800\|\+0.4%\|±[0-9.]+% ~\|steady\|)"),
                          "|+500 +0.50%|||||main|"));
  page.click("#rows tr:nth-child(3)");
  page.press("x");
  EXPECT_THAT(page.text("#figures"), HasSubstr("before600after700change+100 (+0.10%)shares of100,000"));
  const auto redness = [&](int x) {
    return page
        .evaluate(fmt::format(
            "(copy => (copy.drawImage(byId('flame-canvas'), -{}, -50), (([red, , blue]) => red - "
            "blue)(copy.getImageData(0, 0, 1, 1).data)))(new OffscreenCanvas(1, 1).getContext('2d'))",
            x))
        .get<int>();
  };
  EXPECT_GT(redness(400), 40);
  EXPECT_LT(redness(1300), -40);
}

TEST_F(Page, ShowsARecordingsSourceThreadsAndQuality) {
  LiveTest::SetUp();
  if (IsSkipped()) return;
  check("gcc -O2 -g -pthread \"$PROGRAMS/family.c\" -o family");
  record("./family");
  Browser& page = open("r.pgdata --value samples");
  EXPECT_THAT(page.text("#figures"), AllOf(HasSubstr("whole stacks"), HasSubstr("lost0")));
  EXPECT_THAT(rows(".source"), Contains(MatchesRegex("[0-9]+ .*%.*SPIN.3.;")));
  page.evaluate("byId('thread').focus()");
  page.press("ArrowDown");  // the first process
  page.press("ArrowDown");
  EXPECT_THAT(rows("#rows"), Contains(MatchesRegex(".*\\|in_(main|child|thread)\\|family")).Times(1));
}

TEST_F(Page, HasTheNumbersOfTheTextForAnyThreadTimeAndFilter) {
  write("r.pgdata",
        invent_recording({.threads = 6, .samples_per_thread = 300, .functions = 8, .stacks = 40}));
  std::mt19937 random(1);
  for (const std::string given : {"", "--ignore f7"}) {
    Browser& page = open("r.pgdata " + given);
    page.drag("#overview", 0.3, 0.6);
    std::string time = page.evaluate("byId('time').value");
    for (size_t round = 0; round < 8; ++round) {
      const size_t thread = random() % 6;
      const std::string value = std::array{"cpu", "wait", "wall", "samples"}[round % 4];
      const std::string filter = std::array{"focus", "hide"}[random() % 2];
      const std::string function = fmt::format("f{}", 1 + random() % 6);
      const std::string address =
          fmt::format("#value={}&thread={}&time={}&{}={}", value, thread, time, filter, function);
      page.evaluate(fmt::format(
          "new Promise(done => (addEventListener('popstate', () => done()), location.hash = '{}'))",
          address));
      const std::string text =
          check(fmt::format("pgconvert r.pgdata --top 0 {} --value {} --thread {} --time {} --{} {}", given,
                            value, 100 + thread, time, filter, function));
      // The page leaves a cost of 0 blank, and has the function before the object.
      write("text", text);
      const std::vector<std::string> expected = lines_of(check(
          R"(sed -En '/^$/,$ { s/ +0 +0.00%/|/; s/% +/%|/g; s/ +/ /g; s/^ //; s/\| /|/; s/ us / µs /g; )"
          R"(s/\|(program|-) (.*)/|\2|\1/p }' text | sed 's/-$//')"));
      EXPECT_THAT(rows("#rows"), ::testing::UnorderedElementsAreArray(expected)) << given << address;
      const std::string count = lines_of(text).at(1).substr(0, lines_of(text).at(1).find(' '));
      EXPECT_THAT(page.text("#figures"), HasSubstr("samples" + count + "event")) << given << address;
      const auto start = random() % 200'000;
      time = fmt::format("0.{:06}:0.{:06}", start, start + 50'000 + random() % 200'000);
    }
  }
  EXPECT_THAT(open("r.pgdata").text("#warnings"), HasSubstr("/no/such/program"));
}

TEST_F(Page, BackRestoresTheViewButNotTheTheme) {
  Browser& page = open_example();
  const nlohmann::json entries = page.evaluate("history.length");
  page.press("Escape");
  EXPECT_EQ(page.evaluate("history.length"), entries);
  page.click_box(0.3, 2);
  const std::string zoomed = page.evaluate("location.hash");
  for (const char* key : {"/", "d", "r", "Escape", "t"}) page.press(key);
  EXPECT_EQ(page.text("h2"), "draw");
  page.go_back();
  EXPECT_EQ(page.evaluate("location.hash"), zoomed + "&theme=dark");
  EXPECT_EQ(page.text("h2"), "parse");
}

TEST_F(Page, TellsNamesApartFindsThemAsShownAndCollapsesCycles) {
  const std::string pair = "std::pair<std::basic_string<char, std::char_traits<char> >, ";
  write("in", "main;" + pair + "int>::pair() 4\nmain;" + pair + "long>::pair() 3\nmain;a;b;a;b;a;b;leaf 2\n");
  Browser& page = open("in");
  for (const auto& [row, found] : {std::pair{1, "4 (44.44%)"}, {2, "3 (33.33%)"}}) {
    page.open(path("page.html"));
    const std::string shown = page.text(fmt::format("#rows tr:nth-child({}) .name", row));
    page.press("/");
    page.type(shown);
    EXPECT_THAT(page.text("#matched"), HasSubstr(found)) << shown;
  }
  page.open(path("page.html"), "#collapse=1");
  page.click_box(0.9, 4);
  EXPECT_EQ(page.text("h2"), "leaf");
}

TEST_F(Page, HoldsTwoHundredThousandStacks) {
  std::mt19937 random(1);
  std::string text;
  for (int i = 0; i < 200'000; ++i) {
    text += fmt::format("main;a{};b{};c{};leaf{} 1\n", i % 4, i / 4 % 50, random() % 500, i / 200);
  }
  write("in", text);
  Browser& page = open("in");
  EXPECT_EQ(page.text("#figures dd"), "200,000");
  page.click_box(0.1, 2);
  page.click_box(0.01, 3);
  EXPECT_THAT(page.text("#status"), HasSubstr("1,000 (0.50%)"));
}

}  // namespace

}  // namespace profgrind::testing
