// Converts other tools' files, beside those tools.
#include <fmt/core.h>

#include <filesystem>

#include "base/clock.h"
#include "formats/perf_data/perf_data_importer.h"
#include "formats/perf_data/perf_data_stream.h"
#include "formats/pgdata/pgdata_writer.h"
#include "tests/bench/bench.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

// The collector's own work, on records that are in memory already.
void measure_replay(Bench& bench, const std::string& file) {
  constexpr size_t most_records = 50'000;
  Input input(bench.path(file));
  PerfDataHeader header;
  header.read_file(*input.random_access());
  input.skip(header.data_start);
  PerfDataStream stream(input, header.data_size);
  std::vector<std::string> records;
  for (std::optional<std::string_view> record; records.size() < most_records && (record = stream.next());) {
    records.emplace_back(*record);
  }

  std::vector<double> rates;
  for (int round = 0; round < 5; ++round) {
    const uint64_t start = now();
    Replay replay;
    PerfDataImporter importer(replay.recording, replay, header, input.modified(), {});
    for (const std::string& record : records) importer.add(record);
    importer.finish();
    const auto samples = static_cast<double>(replay.samples.size());
    PgdataWriter writer(replay.recording);
    for (const Sample& sample : replay.samples) writer.add(sample);
    writer.take_last_chunk();
    rates.push_back(samples * second / static_cast<double>(now() - start));
  }
  bench.figure("decode, unwind and store, samples a second", median(rates), std::nullopt,
               bench.verdict(median(rates) >= 500'000, "500,000"));
}

void measure_long_recording(Bench& bench) {
  Bench::heading("python, 100,000 samples in 850 MB of perf.data");
  const Words record{
      "perf",         "record", "-N",         "-e",   "cpu-clock:u", "--user-callchains", "-F", "10000",
      "--call-graph", "dwarf",  "--max-size", "850M", "-o",          "long.data",         "--"};
  const Words shell{"sh", "-c", "\"$@\" || test -s long.data", "sh"};
  measure(shell + record + bench.python_workload(200), bench.path());
  race_samply(bench, "long.data", 2);
  bench.race("through a pipe", {"sh", "-c", "cat long.data | \"$0\" -d symbol -", Bench::tool("pgconvert")},
             {});
  measure_replay(bench, "long.data");
  std::filesystem::remove(bench.path("long.data"));
}

void measure_pprof(Bench& bench) {
  const char* samples = std::getenv("PROFILE_SAMPLES");
  if (samples == nullptr) return Bench::heading("pprof: set PROFILE_SAMPLES to measure");
  const std::string directory = std::filesystem::absolute(samples);
  const std::string file = directory + "/pprof/large.cpu";
  const Words ours{Bench::tool("pgconvert"), file};
  const Words theirs{bench.first_line("go env GOTOOLDIR") + "/pprof", "-symbolize=none"};
  constexpr Target target{10, 2};
  Bench::heading("large.cpu : go tool pprof");
  for (const auto& [format, option] :
       {std::pair{"callgrind", "-callgrind"}, {"text", "-top"}, {"dot", "-dot"}, {"folded", "-traces"}}) {
    bench.race(fmt::format("{} : {}", format, option), ours + Words{"-f", format},
               theirs + Words{option, file}, target);
  }
  bench.race("pprof : -proto", ours + Words{"-f", "pprof"}, theirs + Words{"-proto", file}, {2});
  bench.race("html", ours + Words{"-f", "html"}, {});
  bench.race("difference", ours + Words{"-f", "text", "--base", file},
             theirs + Words{"-top", "-diff_base", file, file}, target);
  bench.race("merge of 100 copies", ours + Words{"-f", "text"} + Words(99, "--add=" + file),
             theirs + Words{"-top"} + Words(100, file), target);

  Bench::heading("other readers, to text : go tool pprof");
  const Words to_text{Bench::tool("pgconvert"), "-f", "text"};
  for (const std::string name : {"cppbench.cpu", "cppbench.heap", "cppbench.contention"}) {
    bench.race(name, to_text + Words{directory + "/pprof/" + name},
               theirs + Words{"-top", directory + "/pprof/" + name}, {2});
  }
  measure(ours + Words{"large.folded"}, bench.path());
  bench.race("large.cpu as folded stacks", to_text + Words{"large.folded"}, {});
  bench.race("perfgrind's compile", to_text + Words{directory + "/perfgrind/compile.pgdata"}, {});
}

}  // namespace

void race_samply(Bench& bench, const std::string& file, double least_ratio) {
  const bool is_there = bench.run("command -v samply").status == 0;
  bench.race(is_there ? "perf.data : samply import" : "perf.data (samply is not installed)",
             {Bench::tool("pgconvert"), "-d", "symbol", file},
             is_there
                 ? Words{"samply", "import", "-s", "--unstable-presymbolicate", "-o", "samply.json", file}
                 : Words(),
             {least_ratio, 1, true});
}

void measure_imports(Bench& bench, const IsChosen& is_chosen) {
  if (is_chosen("long")) measure_long_recording(bench);
  if (is_chosen("pprof")) measure_pprof(bench);
}

}  // namespace profgrind::testing
