// Whether the collector keeps up with a large machine, on records that are in memory already.
#include <thread>

#include "base/clock.h"
#include "capture/record_pipeline.h"
#include "formats/pgdata/pgdata_writer.h"
#include "tests/bench/bench.h"
#include "tests/support/own_stacks.h"
#include "tests/support/replay.h"

namespace profgrind::testing {

void measure_busy_machine(Bench& bench) {
  constexpr uint32_t cpus = 128;
  constexpr size_t rounds = 500;
  Bench::heading("128 busy CPUs at 997 Hz, stacks of 200 frames");
  const std::vector<Record> records = records_of_busy_threads(cpus, rounds, 200);
  std::vector<const Record*> list(records.size());
  std::ranges::transform(records, list.begin(), [](const Record& record) { return &record; });
  for (const unsigned thread_count : {1U, std::thread::hardware_concurrency()}) {
    std::vector<double> rates;
    for (int round = 0; round < 5; ++round) {
      Recording recording = Replay().recording;
      const uint64_t start = now();
      PgdataWriter writer(recording);
      RecordPipeline(recording, writer, 0, Origin::elsewhere).add_all(list, thread_count);
      writer.take_last_chunk();
      rates.push_back(static_cast<double>(cpus * rounds * second) / static_cast<double>(now() - start));
    }
    bench.figure(fmt::format("samples a second on {} threads", thread_count), median(rates), std::nullopt,
                 thread_count == 1 ? "" : bench.verdict(median(rates) >= cpus * 997, "127,616"));
  }
}

}  // namespace profgrind::testing
