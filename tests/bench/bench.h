// The benchmark's scratch directory and its table of results.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tests/bench/timing.h"
#include "tests/support/workspace.h"

namespace profgrind::testing {

struct Target {
  double least_ratio = 0;  // of the times; 0 for none
  double least_memory_ratio = 0;
  bool counts_only_heap = false;  // for a peer that maps its input
};

class Bench : public Workspace {
 public:
  static void heading(std::string_view title);
  // Times both commands in turns, and takes their peak memory. `peer` may be empty.
  void race(std::string_view label, const Words& ours, const Words& peer, Target target = {});
  void figure(std::string_view label, double ours, std::optional<double> peer,
              const std::string& verdict = "");
  std::string verdict(bool is_met, const std::string& target);
  int missed() const { return missed_; }

  static std::string tool(const std::string& name) { return program_directory() + "/" + name; }
  std::string first_line(const std::string& command) const { return lines_of(check(command)).at(0); }
  // The real executable, without a shim.
  std::string python() const { return first_line("python3 -c 'import sys; print(sys.executable)'"); }
  Words python_workload(int rounds) const;
  // Builds `gtest-COMPILER` once.
  void build_gtest(const std::string& compiler) const;

 private:
  double peak_mebibytes(const Words& command, bool only_heap) const;

  int missed_ = 0;
};

inline const std::string googletest = "/usr/src/googletest/googletest";

// Both turn a perf.data into a symbolized profile.
void race_samply(Bench& bench, const std::string& file, double least_ratio);

// Each measures those of its parts that are chosen.
using IsChosen = std::function<bool(const std::string&)>;
void measure_workloads(Bench& bench, const IsChosen& is_chosen);
void measure_imports(Bench& bench, const IsChosen& is_chosen);
void measure_tracing(Bench& bench);

void measure_page(Bench& bench);
void measure_busy_machine(Bench& bench);

}  // namespace profgrind::testing
