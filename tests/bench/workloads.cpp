// Records real programs with pgcollect and with perf, and converts the recordings.
#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "formats/read_profile.h"
#include "pgcollect/target/reader_priority.h"
#include "tests/bench/bench.h"
#include "tests/support/callgrind_file.h"

namespace profgrind::testing {
namespace {

// A target of 0 is none.
struct Workload {
  std::string name;
  Words command;
  double least_whole_percent = 0;
  double most_bytes_per_sample = 0;
  double most_cpu_percent = 0;
  double least_import_ratio = 2;

  bool is_large() const { return name == "large"; }
};

std::vector<Workload> workloads(const Bench& bench) {
  const Words compile{
      "-O2", "-c",       "-I" + googletest + "/include", "-I" + googletest, googletest + "/src/gtest.cc",
      "-o",  "/dev/null"};
  const std::string inputs = source_root() + "/tests/bench/";
  return {
      {"python", bench.python_workload(24), 99.9, 12, 1},
      {"sqlite", {"sqlite3", "-init", inputs + "query.sql", ":memory:", ".quit"}, 99.9, 12, 1},
      {"perl", {"perl", inputs + "hashes.pl"}, 99.9},
      {"compile", Words{"g++"} + compile, 98.5, 24, 2},
      {"clang", Words{"clang++"} + compile, 0, 0, 2, 3},
      {"gtest", {"./gtest-g++", "--gtest_repeat=12000", "--gtest_brief=1"}},
      {"large", {"./gtest-g++", "--gtest_repeat=60000", "--gtest_brief=1"}, 0, 5},
  };
}

void measure_collecting(Bench& bench, const Workload& workload) {
  // At the large workload's rate, perf's DWARF mode would write gigabytes.
  const std::string rate = workload.is_large() ? "20000" : "1000";
  const std::array<Words, 2> collectors{
      Words{Bench::tool("pgcollect"), "r.pgdata", "-s", "-F", rate, "--"},
      Words{"perf", "record", "-N", "-e", "cpu-clock:u", "--user-callchains", "-F", rate, "--call-graph",
            workload.is_large() ? "fp" : "dwarf", "--"}};
  std::array<std::vector<double>, 2> shares;
  std::array<std::vector<double>, 2> program_times;
  for (int round = 0; round < (workload.is_large() ? 1 : 5); ++round) {
    // perf's file is written out first, or that would slow the next run down.
    for (const size_t i : round % 2 == 0 ? std::array<size_t, 2>{0, 1} : std::array<size_t, 2>{1, 0}) {
      bench.check("sync -f .");
      const Usage usage = measure(collectors[i] + workload.command, bench.path());
      shares[i].push_back(100 * usage.own_cpu_milliseconds / usage.children_cpu_milliseconds);
      program_times[i].push_back(usage.children_cpu_milliseconds);
    }
  }
  // The collector's time would count as the program's.
  if (needs_own_session()) return Bench::heading("(CPU times are measured only as root)");
  const double share = median(shares[0]);
  bench.figure("collector's CPU, % of the program's", share, median(shares[1]),
               workload.most_cpu_percent == 0 ? ""
                                              : bench.verdict(share <= workload.most_cpu_percent,
                                                              fmt::format("{}%", workload.most_cpu_percent)));
  // The kernel's work for each sample counts as the program's. Runs differ by more than that.
  const auto [ours, theirs] = std::pair(median(program_times[0]), median(program_times[1]));
  bench.figure("the program's CPU, ms", ours, theirs,
               workload.is_large()
                   ? ""
                   : bench.verdict(ours <= std::ranges::max(program_times[1]), "within the peer's runs"));
}

void measure_recording(Bench& bench, const Workload& workload) {
  const Profile profile = read_profile(bench.path("r.pgdata"), Console("bench", true), {});
  SampleCounts counts;
  counts.add(profile);
  const auto samples = static_cast<double>(counts.recorded());
  const double perf_samples = std::stod(bench.check("perf script -G -F ip | wc -l"));
  const auto lost = static_cast<double>(profile.stats.lost_samples);
  bench.figure("samples", samples, perf_samples);
  bench.figure("lost", lost, std::nullopt, workload.is_large() ? "" : bench.verdict(lost == 0, "0"));

  const double whole = 100 * static_cast<double>(counts.whole()) / samples;
  // Stripped programs have no _start, so perf's stacks count as whole once they reach libc's or the loader's.
  const double perf_roots =
      std::stod(bench.check("perf script --no-inline --max-stack 4096 -F ip,sym | grep -E ' "
                            "(_dl_start|__libc_start_main.*)$' | wc -l"));
  bench.figure("whole stacks, %", whole, 100 * perf_roots / perf_samples,
               workload.least_whole_percent == 0
                   ? ""
                   : bench.verdict(whole >= workload.least_whole_percent,
                                   fmt::format("{}%", workload.least_whole_percent)));

  const auto size_of = [&](const char* name) {
    return static_cast<double>(std::filesystem::file_size(bench.path(name)));
  };
  bench.figure("bytes a sample", size_of("r.pgdata") / samples, size_of("perf.data") / perf_samples,
               workload.most_bytes_per_sample == 0
                   ? ""
                   : bench.verdict(size_of("r.pgdata") <= 8192 + workload.most_bytes_per_sample * samples,
                                   fmt::format("8 KiB + {}", workload.most_bytes_per_sample)));
}

void measure_converting(Bench& bench, const Workload& workload) {
  const Words convert{Bench::tool("pgconvert"), "r.pgdata"};
  bench.race("-d symbol : perf script", convert + Words{"-d", "symbol"},
             {"perf", "script", "--no-inline", "-F", "comm,ip,sym"});
  bench.race("-d source : hotspot", convert,
             {bench.first_line("dpkg -L hotspot | grep '/hotspot-perfparser$'"), "--input", "perf.data",
              "--output", "/dev/null"},
             {10});
  bench.race("pginfo : perf report --stats", {Bench::tool("pginfo"), "r.pgdata"},
             {"perf", "report", "--stats"}, {workload.is_large() ? 5.0 : 0});
  race_samply(bench, "perf.data", workload.least_import_ratio);
  for (const std::string detail : {"symbol", "source"}) {
    const std::string command = "pgconvert r.pgdata -d " + detail;
    const size_t count = CallgrindFile(bench.check(command))
                             .differences_from(Stacks(bench.check(command + " -f folded")))
                             .size();
    bench.figure("inexact costs at -d " + detail, static_cast<double>(count), std::nullopt,
                 bench.verdict(count == 0, "0"));
  }
}

void measure_options(Bench& bench) {
  const Words convert{Bench::tool("pgconvert"), "r.pgdata"};
  const Words perf_report{"perf", "report", "--stdio", "--no-inline", "-g", "none"};
  bench.race("-f text : perf report", convert + Words{"-f", "text"}, perf_report, {2});
  for (const Words& options : {Words{"-i"},
                               {"-f", "pprof"},
                               {"-f", "folded"},
                               {"-f", "dot"},
                               {"-f", "html"},
                               {"--focus", "Print"},
                               {"--ignore", "Print"},
                               {"--hide", "^std::"},
                               {"--time", "0.5:"},
                               {"--by", "thread"},
                               {"--add", "r.pgdata"},
                               {"--base", "r.pgdata"},
                               {"--list", "Run"},
                               {"--disasm", "Run"}}) {
    bench.race(join(options, " "), convert + options, {});
  }
}

}  // namespace

void measure_workloads(Bench& bench, const IsChosen& is_chosen) {
  for (const Workload& workload : workloads(bench)) {
    if (!is_chosen(workload.name)) continue;
    if (workload.command.front() == "./gtest-g++") bench.build_gtest("g++");
    Bench::heading(workload.name);
    measure_collecting(bench, workload);
    measure_recording(bench, workload);
    measure_converting(bench, workload);
    if (workload.command.front() == "./gtest-g++") measure_options(bench);
  }
}

}  // namespace profgrind::testing
