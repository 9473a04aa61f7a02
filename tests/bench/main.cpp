// Measures profgrind beside perf and hotspot, in one run, and holds each figure to its target.
// Arguments choose among: python sqlite compile gtest large symbols.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/pgdata_reader.h"
#include "profile/sample_counts.h"
#include "tests/bench/timing.h"
#include "tests/support/callgrind_file.h"
#include "tests/support/llvm_comparison.h"

namespace profgrind::testing {
namespace {

const std::string googletest = "/usr/src/googletest/googletest";

// A target of 0 is none.
struct Workload {
  std::string name;
  Words command;
  double least_whole_percent = 0;
  double most_bytes_per_sample = 0;
  double least_source_ratio = 0;
  bool is_large = false;
};

template <class... Args>
void print(fmt::format_string<Args...> format, Args&&... args) {
  write_file("-", fmt::format(format, std::forward<Args>(args)...));
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Bench : Workspace {
 public:
  std::vector<Workload> workloads() const {
    const std::string inputs = source_root() + "/tests/bench/";
    return {
        {"python", {python(), inputs + "mixed.py", "24"}, 99.9, 12, 5},
        {"sqlite", {"sqlite3", "-init", inputs + "query.sql", ":memory:", ".quit"}, 99.9, 12},
        {"compile",
         {"g++", "-O2", "-c", "-I" + googletest + "/include", "-I" + googletest, googletest + "/src/gtest.cc",
          "-o", "/dev/null"},
         98.5,
         24},
        {"gtest", {"./gtest-g++", "--gtest_repeat=12000", "--gtest_brief=1"}, 0, 0, 5},
        {"large", {"./gtest-g++", "--gtest_repeat=60000", "--gtest_brief=1"}, 0, 0, 0, true},
    };
  }

  void run_workload(const Workload& workload) {
    if (workload.command.front() == "./gtest-g++") build_gtest("g++");
    print("\n{:<34}{:>12}{:>12}{:>9}  target\n", workload.name, "profgrind", "peer", "ratio");
    record(workload);
    const std::vector<double> times = race({{tool("pgconvert"), "-d", "symbol", "r.pgdata"},
                                            {"perf", "script", "--no-inline", "-F", "comm,ip,sym"},
                                            {tool("pgconvert"), "-d", "source", "r.pgdata"},
                                            {perfparser(), "--input", "perf.data", "--output", "/dev/null"},
                                            {tool("pginfo"), "r.pgdata"},
                                            {"perf", "report", "--stats"}},
                                           path());
    compare("-d symbol : perf script, ms", times[0], times[1], ratio_target(times[1] / times[0], 10));
    compare("-d source : hotspot, ms", times[2], times[3],
            ratio_target(times[3] / times[2], workload.least_source_ratio));
    compare("pginfo : perf report --stats, ms", times[4], times[5], "");
    for (const std::string detail : {"symbol", "source"}) {
      const std::string convert = "pgconvert r.pgdata -d " + detail;
      const size_t count =
          CallgrindFile(check(convert)).differences_from(Stacks(check(convert + " -f folded"))).size();
      print("  {:<32}{:>12}{:>21}  {}\n", "inexact costs at -d " + detail, count, "",
            verdict(count == 0, "0"));
    }
  }

  void run_symbols() {
    build_gtest("g++");
    build_gtest("clang++");
    check("rustc -O -g \"$PROGRAMS/collections.rs\" -o rust");
    print("\n{:<34}{:>12}{:>12}{:>9}  target\n", "10,000 addresses, llvm-symbolizer", "with lines",
          "same chain", "renamed");
    for (const std::string& binary :
         {first_line("ldd " + python() + " | awk '/libpython/ { print $3 }'; echo " + python()),
          first_line("realpath $(gcc -print-file-name=libc.so.6)"), path("gtest-g++"), path("gtest-clang++"),
          path("rust")}) {
      const Comparison found = compare_with_llvm(*this, binary, 10'000);
      print("  {:<32}{:>12}{:>12}{:>9}  {}\n", base_name(binary), found.with_lines,
            10'000 - found.differences.size(), found.renamed.size(),
            verdict(found.differences.size() <= 10, "99.9%"));
    }
  }

  int missed() const { return missed_; }

 private:
  static std::string tool(const std::string& name) { return program_directory() + "/" + name; }
  std::string first_line(const std::string& command) const { return lines_of(check(command)).at(0); }
  std::string python() const { return first_line("python3 -c 'import sys; print(sys.executable)'"); }
  std::string perfparser() const { return first_line("dpkg -L hotspot | grep '/hotspot-perfparser$'"); }

  void build_gtest(const std::string& compiler) const {
    check(
        fmt::format("test -e gtest-{0} || {0} -O2 -g -fno-omit-frame-pointer -pthread -I{1}/include -I{1} "
                    "{1}/src/gtest-all.cc "
                    "{1}/src/gtest_main.cc {1}/test/googletest-printers-test.cc -o gtest-{0}",
                    compiler, googletest));
  }

  void record(const Workload& workload) {
    // At the large workload's rate, perf's DWARF mode would write gigabytes.
    const std::string rate = workload.is_large ? "20000" : "1000";
    const Usage ours =
        measure(Words{tool("pgcollect"), "r.pgdata", "-s", "-F", rate, "--"} + workload.command, path());
    const Usage theirs = measure(Words{"perf", "record", "-N", "-e", "cpu-clock:u", "--user-callchains", "-F",
                                       rate, "--call-graph", workload.is_large ? "fp" : "dwarf", "--"} +
                                     workload.command,
                                 path());
    const Profile profile = read_pgdata(read("r.pgdata")).profile;
    SampleCounts counts;
    counts.add(profile);
    const auto samples = static_cast<double>(counts.recorded());
    const double perf_samples = std::stod(check("perf script -G -F ip | wc -l"));

    const auto lost = static_cast<double>(profile.totals.lost_samples);
    print("  {:<32}{:>12}{:>12}\n", "samples", samples, perf_samples);
    print("  {:<32}{:>12}{:>21}  {}\n", "lost", lost, "", workload.is_large ? "" : verdict(lost == 0, "0"));
    const double whole = 100 * static_cast<double>(counts.whole()) / samples;
    // Stripped programs have no _start, so perf's stacks count as whole once they reach libc's or the
    // loader's.
    const double perf_roots =
        std::stod(check("perf script --no-inline --max-stack 4096 -F ip,sym | grep -E ' "
                        "(_dl_start|__libc_start_main.*)$' | wc -l"));
    row("whole stacks, %", whole, 100 * perf_roots / perf_samples, "",
        workload.least_whole_percent == 0 ? ""
                                          : verdict(whole >= workload.least_whole_percent,
                                                    fmt::format("{}%", workload.least_whole_percent)));

    const auto size = static_cast<double>(std::filesystem::file_size(path("r.pgdata")));
    compare("bytes a sample", size / samples,
            static_cast<double>(std::filesystem::file_size(path("perf.data"))) / perf_samples,
            workload.most_bytes_per_sample == 0
                ? ""
                : verdict(size <= 8192 + workload.most_bytes_per_sample * samples,
                          fmt::format("8 KiB + {}", workload.most_bytes_per_sample)));
    const double share = 100 * ours.own_cpu_milliseconds / ours.children_cpu_milliseconds;
    compare("collector CPU, % of program's", share,
            100 * theirs.own_cpu_milliseconds / theirs.children_cpu_milliseconds,
            workload.is_large ? "" : verdict(share <= 3, "3%"));
  }

  std::string verdict(bool is_met, const std::string& target) {
    missed_ += is_met ? 0 : 1;
    return target + (is_met ? ": met" : ": MISSED");
  }
  std::string ratio_target(double ratio, double least) {
    return least == 0 ? "" : verdict(ratio >= least, fmt::format("{}x", least));
  }

  static void row(std::string_view label, double ours, double theirs, const std::string& ratio,
                  const std::string& target) {
    print("  {:<32}{:>12.2f}{:>12.2f}{:>9}  {}\n", label, ours, theirs, ratio, target);
  }
  static void compare(std::string_view label, double ours, double theirs, const std::string& target) {
    row(label, ours, theirs, fmt::format("{:.1f}x", theirs / ours), target);
  }

  int missed_ = 0;
};

}  // namespace
}  // namespace profgrind::testing

int main(int argc, char** argv) try {
  const auto is_chosen = [&](const std::string& name) {
    return argc == 1 || std::count(argv + 1, argv + argc, name) != 0;
  };
  unsetenv("DEBUGINFOD_URLS");
  profgrind::testing::Bench bench;
  for (const auto& workload : bench.workloads()) {
    if (is_chosen(workload.name)) bench.run_workload(workload);
  }
  if (is_chosen("symbols")) bench.run_symbols();
  profgrind::testing::print("\n{} missed\n",
                            profgrind::format_count(static_cast<uint64_t>(bench.missed()), "target"));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
