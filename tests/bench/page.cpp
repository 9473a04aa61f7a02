// The report page of a large recording, in headless Chromium.
#include "tests/bench/bench.h"
#include "tests/support/browser.h"
#include "tests/support/invented_recording.h"

namespace profgrind::testing {

void measure_page(Bench& bench) {
  Bench::heading("1,000,000 samples on 200 threads, in 100,000 stacks");
  bench.write(
      "many.pgdata",
      invent_recording({.threads = 200, .samples_per_thread = 5000, .functions = 5000, .stacks = 100'000}));
  const Words convert{Bench::tool("pgconvert"), "many.pgdata"};
  for (const std::string output : {"many.html", "many.json.gz", "many.svg", "--waits"}) {
    bench.race(output, convert + Words{output}, {});
  }
  const auto hold = [&](std::string_view label, double figure, int most) {
    bench.figure(label, figure, std::nullopt, bench.verdict(figure <= most, std::to_string(most)));
  };
  hold("the page, MB", static_cast<double>(bench.read("many.html").size()) / 1e6, 10);

  Browser browser(bench.path("browser"));
  const std::string when_drawn =
      "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))";
  std::vector<double> openings;
  std::vector<double> drags;
  for (int round = 0; round < 5; ++round) {
    browser.open(bench.path("many.html"));
    openings.push_back(browser.evaluate(when_drawn));
    browser.evaluate("addEventListener('pointermove', event => window.movedAt = event.timeStamp)");
    browser.drag("#overview", 0.2, 0.5 + 0.1 * round,
                 [&] { drags.push_back(browser.evaluate(when_drawn + ".then(now => now - movedAt)")); });
  }
  hold("opening it, ms", median(openings), 1000);
  hold("following a drag, ms", median(drags), 100);
}

}  // namespace profgrind::testing
