// Measures profgrind beside its peers, in one run, and holds each figure to its target.
// Arguments choose among: python sqlite perl compile clang gtest large long pprof page machine tracing
// symbols.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "base/file.h"
#include "base/heap.h"
#include "base/output.h"
#include "base/text.h"
#include "tests/bench/bench.h"
#include "tests/support/llvm_comparison.h"

namespace profgrind::testing {
namespace {

void compare_symbolizers(Bench& bench) {
  bench.build_gtest("g++");
  bench.build_gtest("clang++");
  bench.check("rustc -O -g \"$PROGRAMS/collections.rs\" -o rust");
  Bench::heading("10,000 addresses : llvm-symbolizer");
  for (const std::string& binary :
       {bench.first_line("ldd " + bench.python() + " | awk '/libpython/ { print $3 }'; echo " +
                         bench.python()),
        bench.first_line("realpath $(gcc -print-file-name=libc.so.6)"), bench.path("gtest-g++"),
        bench.path("gtest-clang++"), bench.path("rust")}) {
    const Comparison found = compare_with_llvm(bench, binary, 10'000);
    bench.figure(fmt::format("{}: same chain", base_name(binary)),
                 static_cast<double>(10'000 - found.differences.size()), std::nullopt,
                 bench.verdict(found.differences.size() <= 10, "99.9%"));
    bench.figure("  with another name", static_cast<double>(found.renamed.size()), std::nullopt);
  }
}

}  // namespace
}  // namespace profgrind::testing

int main(int argc, char** argv) try {
  using namespace profgrind;
  const auto is_chosen = [&](const std::string& name) {
    return argc == 1 || std::count(argv + 1, argv + argc, name) != 0;
  };
  unsetenv("DEBUGINFOD_URLS");
  keep_freed_memory();
  testing::Bench bench;
  measure_workloads(bench, is_chosen);
  measure_imports(bench, is_chosen);
  if (is_chosen("page")) measure_page(bench);
  if (is_chosen("machine")) measure_busy_machine(bench);
  if (is_chosen("tracing")) measure_tracing(bench);
  if (is_chosen("symbols")) testing::compare_symbolizers(bench);
  write_file("-",
             fmt::format("\n{} missed\n", format_count(static_cast<uint64_t>(bench.missed()), "target")));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
