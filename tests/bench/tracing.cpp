// Measures how much the ptrace sampler slows programs down.
#include <fmt/core.h>

#include "tests/bench/bench.h"

namespace profgrind::testing {
namespace {

struct TracedWorkload {
  std::string name;
  std::string script;  // "$@" is the collector's command line, or nothing
  double most_slowdown_percent = 0;
};

const std::array<TracedWorkload, 4> traced_workloads{{
    {"CPU-bound", R"("$@" ./busy_threads 1 1500000000)", 2},
    {"Redis",
     R"(rm -f socket; "$@" redis-server --port 0 --unixsocket socket --save '' &
        until test -S socket; do kill -0 $! && sleep 0.01 || exit; done
        redis-benchmark -s socket -n 100000 -t set,get; redis-cli -s socket shutdown nosave; wait $!)",
     5},
    {"500 threads", R"("$@" ./busy_threads 500 3000000)"},
    {"2,000 short processes", R"x("$@" sh -c 'for i in $(seq 2000); do /bin/true; done')x"},
}};

void measure_slowdown(Bench& bench, const TracedWorkload& workload) {
  const Words plain{"sh", "-c", workload.script, "sh"};
  const Words traced = plain + Words{"./deny_perf", Bench::tool("pgcollect"), "r.pgdata", "--"};
  std::vector<double> elapsed;
  std::vector<double> cpu;
  for (int round = 0; round < 5; ++round) {
    const Usage without = measure(plain, bench.path());
    const Usage with = measure(traced, bench.path());
    elapsed.push_back(100 * (with.milliseconds / without.milliseconds - 1));
    cpu.push_back(100 * (with.cpu_milliseconds() / without.cpu_milliseconds() - 1));
  }
  const double most = workload.most_slowdown_percent;
  bench.figure(workload.name + ", % slower", median(elapsed), std::nullopt,
               most == 0 ? "" : bench.verdict(median(elapsed) <= most, fmt::format("{}%", most)));
  bench.figure("  % more CPU time, with the collector's", median(cpu), std::nullopt);
}

}  // namespace

void measure_tracing(Bench& bench) {
  bench.check("gcc -O2 -pthread \"$PROGRAMS/busy_threads.c\" -o busy_threads");
  bench.check("gcc -O2 \"$PROGRAMS/deny_perf.c\" -o deny_perf");
  Bench::heading("without perf events : no profiler");
  for (const TracedWorkload& workload : traced_workloads) measure_slowdown(bench, workload);
}

}  // namespace profgrind::testing
