// Margins of error and --fail-above, held to arithmetic and to a seeded simulation.
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "pgconvert/analysis/significance.h"
#include "tests/support/fixtures.h"

namespace profgrind::testing {
namespace {

// Sample counts of functions, in runs whose speed varies.
struct Simulation {
  std::vector<double> mean_counts;
  size_t runs = 5;
  double speed_spread = 0;  // the standard deviation of each function's cost, as a share
  double last_slowdown = 1;

  // The share of comparisons in which any function differs beyond its margin.
  double alarm_rate() const {
    constexpr int trials = 400;
    std::mt19937 random(static_cast<unsigned>(runs + mean_counts.size()));
    std::normal_distribution<double> normal;
    int alarms = 0;
    for (int trial = 0; trial < trials; ++trial) {
      std::vector<Measurement> measurements(mean_counts.size());
      for (size_t i = 0; i < mean_counts.size() * runs * 2; ++i) {
        const size_t function = i / (2 * runs);
        const bool is_after = i % 2 == 1;
        const double slowdown = is_after && function + 1 == mean_counts.size() ? last_slowdown : 1;
        const double mean = mean_counts[function] * slowdown * std::exp(speed_spread * normal(random));
        const double count = std::poisson_distribution<int>(mean)(random);
        (is_after ? measurements[function].after : measurements[function].before).add_run(count, count);
      }
      const std::vector<double> margins =
          margins_of_error(measurements, {runs, 1}, {runs, 1}).value_or(std::vector<double>());
      bool has_alarm = false;
      for (size_t i = 0; i < measurements.size(); ++i) {
        const auto& [before, after] = measurements[i];
        has_alarm |= std::abs(after.sum - before.sum) / static_cast<double>(runs) > margins.at(i);
      }
      alarms += has_alarm ? 1 : 0;
    }
    return static_cast<double>(alarms) / trials;
  }
};

TEST(SimulatedNoise, AnUnchangedProgramRaisesFewAlarmsHoweverManyFunctionsItHas) {
  std::vector<double> long_tail;
  for (int rank = 1; rank <= 100; ++rank) long_tail.push_back(1000.0 / rank / rank);
  // Three standard errors above 5%, for 400 trials.
  constexpr double most = 0.083;
  EXPECT_LT((Simulation{{2000, 1000, 200}, 1}.alarm_rate()), most);
  EXPECT_LT((Simulation{{2000, 1000, 200}, 5, 0.1}.alarm_rate()), most);
  EXPECT_LT((Simulation{long_tail, 1}.alarm_rate()), most);
  EXPECT_LT((Simulation{std::vector<double>(50, 100), 3, 0.2}.alarm_rate()), most);
}

TEST(SimulatedNoise, ASmallFunctionThatIsSlowerBy30PercentIsCaught) {
  EXPECT_GT((Simulation{{2000, 1000, 200}, 5, 0.03, 1.3}.alarm_rate()), 0.9);
}

using Gate = CommandTest;

TEST_F(Gate, FailsOnGrowthBeyondNoiseAndTheLimit) {
  write("old", "main;steady 9000\nmain;grown 1000\nmain;rare 4\nmain;noisy 2000\n");
  write("new", "main;steady 9000\nmain;grown 1300\nmain;rare 8\nmain;noisy 1900\n");
  const Outcome outcome = run("pgconvert new --base old --fail-above 10");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("grown has grown by 30.0%"), Not(HasSubstr("rare"))));
  // There are five tests, with the total: 2.576 * sqrt(1,000 + 1,300) = 123.5.
  EXPECT_THAT(lines_of(outcome.out),
              IsSupersetOf({MatchesRegex(" +1,000 +1,300 +\\+300 +\\+30.0% +12.4%   .*grown"),
                            MatchesRegex(" +4 +8 +\\+4 +\\+100.0% .* ~ .*rare")}));
  EXPECT_EQ(run("pgconvert new --base old --fail-above 35").status, 0);
  EXPECT_EQ(run("pgconvert old --base new --fail-above 10").status, 0);
  EXPECT_THAT(
      check("pgconvert new --base old -f json --top 1 | tr -d ' \\n'"),
      MatchesRegex(
          R"(.*"name":"grown".*"self":300,.*"before":1000,"after":1300,"change":0.3,"margin":123.5[0-9]*,"significant":true.*)"));
}

TEST_F(Gate, TheSpreadOfRunsCountsAsNoiseAndRanksLast) {
  for (const auto& [name, wild, calm] : {std::tuple{"old1", 10'000, 1000},
                                         {"old2", 30'000, 1000},
                                         {"old3", 20'000, 1000},
                                         {"new1", 40'000, 1200},
                                         {"new2", 15'000, 1200},
                                         {"new3", 20'000, 1200}}) {
    write(name, fmt::format("wild {}\ncalm {}\n", wild, calm));
  }
  const Outcome outcome =
      run("pgconvert new1 --add new2 --add new3 --base old1 --base old2 --base old3 --fail-above 22");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, MatchesRegex(".*%   - +calm\n.*% ~ - +wild\n"));
  EXPECT_THAT(outcome.err, HasSubstr("wild has grown by 25.0%"));
}

TEST_F(Gate, CannotPassByMeasuringNothing) {
  write("in", "main;work 100\n");
  expect_failure("pgconvert in --base in --fail-above 10 --focus renamed", 1, "renamed");
  expect_failure("pgconvert in --fail-above 10", 2, "--base");
}

}  // namespace
}  // namespace profgrind::testing
