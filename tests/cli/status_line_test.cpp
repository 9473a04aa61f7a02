// The status line under job control, on a pseudo-terminal.
#include <fmt/core.h>

#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

class JobControl : public LiveTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(JobControl, AStopRestoresTheScrollRegionUntilTheJobContinues) {
  const std::string short_region = "\033[1;19r";
  const std::string full_region = "\033[r";
  const auto after_reservations = [](int count) {
    return wait_for(fmt::format("test $(grep -o '1;19r' screen | wc -l) -ge {}", count));
  };
  // The command stops its whole job twice, as Ctrl-Z does.
  const std::string stop = "kill -" + GetParam() + " 0;";
  write("command", after_reservations(1) + stop + after_reservations(2) + stop + after_reservations(3));
  write("shell", "stty rows 20 cols 80; pgcollect r.pgdata sh command; echo PROMPT; fg; echo PROMPT; fg");
  check("TERM=xterm script -qec 'exec sh -m shell' /dev/null >screen");

  std::vector<std::string> events;
  const std::string screen = read("screen");
  for (size_t at = 0; at < screen.size(); ++at) {
    for (const std::string& event : {short_region, full_region, std::string("PROMPT")}) {
      if (screen.compare(at, event.size(), event) == 0) events.push_back(event);
    }
  }
  EXPECT_THAT(events, ElementsAre(short_region, full_region, "PROMPT", short_region, full_region, "PROMPT",
                                  short_region, full_region));
}

INSTANTIATE_TEST_SUITE_P(Signals, JobControl, ::testing::Values("TSTP", "TTIN", "TTOU"), test_name);

}  // namespace
}  // namespace profgrind::testing
