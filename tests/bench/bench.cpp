#include "tests/bench/bench.h"

#include <fmt/core.h>

#include "base/file.h"
#include "base/output.h"
#include "base/text.h"

namespace profgrind::testing {
namespace {

void print_row(std::string_view label, const std::array<std::string, 5>& cells, std::string_view target) {
  write_file("-", fmt::format("{:<46}{:>10}{:>10}{:>10}{:>7}{:>7}  {}\n", label, cells[0], cells[1], cells[2],
                              cells[3], cells[4], target));
}

std::string number(double value) {
  return fmt::format("{:.{}f}", value, value >= 1000 ? 0 : value >= 10 ? 1 : 2);
}

}  // namespace

void Bench::heading(std::string_view title) {
  write_file("-", "\n");
  print_row(title, {"profgrind", "peer", "ratio", "MiB", "peer"}, "target");
}

void Bench::race(std::string_view label, const Words& ours, const Words& peer, Target target) {
  const std::vector<double> times =
      testing::race(peer.empty() ? std::vector<Words>(1, ours) : std::vector{ours, peer}, path());
  const double memory = peak_mebibytes(ours, target.counts_only_heap);
  const std::string name = fmt::format("  {}, ms", label);
  if (peer.empty()) return print_row(name, {number(times[0]), "", "", fmt::format("{:.0f}", memory), ""}, "");

  const double peer_memory = peak_mebibytes(peer, target.counts_only_heap);
  std::vector<std::string> verdicts;
  if (target.least_ratio != 0) {
    verdicts.push_back(
        verdict(times[1] / times[0] >= target.least_ratio, fmt::format("{}x", target.least_ratio)));
  }
  if (target.least_memory_ratio != 0) {
    verdicts.push_back(verdict(peer_memory / memory >= target.least_memory_ratio,
                               fmt::format("{:.0f}% of the {}", 100 / target.least_memory_ratio,
                                           target.counts_only_heap ? "heap" : "memory")));
  }
  print_row(name,
            {number(times[0]), number(times[1]), fmt::format("{:.1f}x", times[1] / times[0]),
             fmt::format("{:.0f}", memory), fmt::format("{:.0f}", peer_memory)},
            join(verdicts, "; "));
}

void Bench::figure(std::string_view label, double ours, std::optional<double> peer,
                   const std::string& verdict) {
  print_row(fmt::format("  {}", label),
            {number(ours), peer ? number(*peer) : "",
             peer && ours != 0 ? fmt::format("{:.2f}x", *peer / ours) : "", "", ""},
            verdict);
}

std::string Bench::verdict(bool is_met, const std::string& target) {
  missed_ += is_met ? 0 : 1;
  return target + (is_met ? ": met" : ": MISSED");
}

// A command that this program starts itself would inherit its peak.
double Bench::peak_mebibytes(const Words& command, bool only_heap) const {
  if (only_heap) return measure(command, path(), true).heap_mebibytes;
  measure(Words{"/usr/bin/time", "-f", "%M", "-o", "peak"} + command, path());
  return std::stod(read("peak")) / 1024;
}

Words Bench::python_workload(int rounds) const {
  return {python(), source_root() + "/tests/bench/mixed.py", std::to_string(rounds)};
}

void Bench::build_gtest(const std::string& compiler) const {
  check(
      fmt::format("test -e gtest-{0} || {0} -O2 -g -fno-omit-frame-pointer -pthread -I{1}/include -I{1} "
                  "{1}/src/gtest-all.cc "
                  "{1}/src/gtest_main.cc {1}/test/googletest-printers-test.cc -o gtest-{0}",
                  compiler, googletest));
}

}  // namespace profgrind::testing
