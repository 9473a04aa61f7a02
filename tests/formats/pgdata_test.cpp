// Writing and reading .pgdata, whole and damaged.
#include <fmt/core.h>

#include <random>

#include "base/text.h"
#include "formats/pgdata/pgdata_reader.h"
#include "formats/pgdata/pgdata_writer.h"
#include "model/recording_limits.h"
#include "model/stack_interner.h"
#include "pgconvert/analysis/report.h"
#include "pgconvert/writers/output_format.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

// Everything that a sample refers to, spelled out.
std::vector<std::string> spell_samples(const Replay& replay) {
  const Recording& recording = replay.recording;
  std::vector<std::string> texts;
  for (const Sample& sample : replay.samples) {
    const Thread& thread = recording.threads[sample.thread];
    const Process& process = recording.processes[thread.process];
    std::string text = fmt::format("{} {} {} {} {}/{} {} {} {}", sample.time, static_cast<int>(sample.end),
                                   sample.weight, sample.length, process.pid, thread.tid, thread.name,
                                   join(process.command, " "), thread.lifetime.start);
    for (StackId stack = sample.stack; stack != no_id<StackId>; stack = recording.code.stacks[stack].parent) {
      const Location& location = recording.code.locations[recording.code.stacks[stack].location];
      const Symbol& symbol = recording.code.symbols[location.symbol];
      text += fmt::format(" <{} {} {} {} {} {} {}", location.offset.value, location.is_call, symbol.name,
                          symbol.start.value, symbol.owner.value, symbol.is_part,
                          recording.code.modules[symbol.module].path);
    }
    texts.push_back(text);
  }
  return texts;
}

struct Example {
  std::string file;
  std::vector<std::string> samples;
};

Example random_recording(uint32_t seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](uint64_t limit) { return static_cast<uint32_t>(random() % limit); };
  Replay replay;
  Recording& recording = replay.recording;
  PgdataWriter writer(recording);
  StackInterner stacks(recording.code.stacks);
  Example example;
  for (int chunk = 0; chunk < 3; ++chunk) {
    Module module;
    module.path = "/no/such/module" + std::to_string(chunk);
    recording.code.modules.add(module);
    recording.threads.add({recording.processes.add({below(1 << 22), "process", {}, {"a", "b c"}}),
                           below(1 << 22),
                           "thread",
                           {},
                           {below(99) * pgdata::time_unit}});
    for (int i = 0; i < 6; ++i) {
      const FileOffset start{random() >> (2 + below(60))};
      const SymbolId symbol =
          recording.code.symbols.add({ModuleId{below(recording.code.modules.size())}, start, start - below(3),
                                      i == 0 ? "" : "f" + std::to_string(random()), below(2) == 0});
      for (int j = 0; j < 3; ++j) recording.code.locations.add({symbol, start + below(300), below(2) == 0});
    }
    for (int i = 0; i < 20; ++i) {
      StackId stack = no_id<StackId>;
      for (uint32_t depth = 1 + below(6); depth > 0; --depth) {
        stack = stacks.push(stack, LocationId{below(1 + below(recording.code.locations.size()))});
      }
      const Sample sample{below(1 << 20) * pgdata::time_unit,
                          below(1U << 31),
                          0,
                          stack,
                          ThreadId{below(recording.threads.size())},
                          static_cast<StackEnd>(below(stack_end_count))};
      writer.add(replay.samples.emplace_back(sample));
    }
    // A span of each kind, which counts as no sample.
    for (const uint64_t length : {7UL, 9UL}) writer.add(replay.samples.emplace_back(Sample{0, 7, length}));
    example.samples = spell_samples(replay);
    example.file += chunk == 2 ? writer.take_last_chunk() : writer.take_chunk();
  }
  return example;
}

// What a file gives back.
struct Decoded : Replay {
  explicit Decoded(const std::string& file) {
    recording = {};
    damage = read_pgdata(file, recording, *this);
  }

  std::string damage;
};

std::optional<Overview> stored_overview(const std::string& file) {
  Recording header;
  return read_pgdata_overview(file, header);
}

std::string uncompressed(const std::string& file) {
  pgdata::ChunkReader reader(file);
  std::string contents;
  while (const std::optional<std::string> chunk = reader.next()) contents += *chunk;
  return contents;
}

std::string compressed(const std::string& contents) {
  pgdata::ChunkWriter writer;
  writer.add(contents);
  return pgdata::file_header() + writer.finish_chunk();
}

TEST(Pgdata, RandomRecordingsComeBackAsTheyWere) {
  for (uint32_t seed = 0; seed < 50; ++seed) {
    const Example example = random_recording(seed);
    const Decoded contents(example.file);
    ASSERT_EQ(spell_samples(contents), example.samples) << "seed " << seed;
    ASSERT_EQ(contents.damage, "");
  }
}

TEST(Pgdata, ACutOrAFlippedBitIsReportedAndKeepsTheChunksBeforeIt) {
  const Example example = random_recording(0);
  std::set<size_t> kept_counts;
  for (size_t at = 0; at < example.file.size(); ++at) {
    std::string flipped = example.file;
    flipped[at] = static_cast<char>(flipped[at] ^ 0x10);
    for (const std::string& file : {example.file.substr(0, at), flipped}) {
      try {
        ASSERT_FALSE(stored_overview(file)) << at;
        const Decoded contents(file);
        const std::vector<std::string> kept = spell_samples(contents);
        ASSERT_TRUE(std::equal(kept.begin(), kept.end(), example.samples.begin())) << at;
        ASSERT_NE(contents.damage, "") << at;
        kept_counts.insert(kept.size());
      } catch (const Error&) {
        kept_counts.insert(0);
      }
    }
  }
  EXPECT_THAT(kept_counts, ElementsAre(0, 22, 44, 66));
}

TEST(Pgdata, TheStoredOverviewIsThatOfTheSamples) {
  const auto numbers = [](const Overview& counts) {
    return std::tuple(counts.processes, counts.threads, counts.sampled.objects, counts.sampled.entries,
                      counts.with_callers.objects, counts.with_callers.entries, counts.totals,
                      counts.samples.whole(), counts.samples.truncated());
  };
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const std::string file = random_recording(seed).file;
    const Profile whole = Decoded(file).to_profile();
    const Overview stored = stored_overview(file).value_or(Overview());
    ASSERT_EQ(numbers(stored), numbers(overview_of(whole)));
    ASSERT_EQ(stored.with_callers.entries, whole.code.locations.size());
    ASSERT_EQ(stored.samples.recorded(), 60);
  }
}

TEST(Pgdata, AProcessOrThreadThatChangesKeepsItsRow) {
  Replay replay;
  Recording& recording = replay.recording;
  PgdataWriter writer(recording);
  const ProcessId parent = recording.processes.add({7, "make"});
  const ProcessId child = recording.processes.add({.pid = 9, .parent = parent});
  const ThreadId thread = recording.threads.add({child, 9, "old"});
  std::string file = writer.take_chunk();
  rename_thread(recording.processes, recording.threads[thread], "new", true);
  recording.processes[child].lifetime.end = 3 * pgdata::time_unit;
  recording.processes[child].exit_status = 0;
  recording.stats.limits = {{Limit::Kind::counter_shared, 3, 4, "cycles"}};
  const Decoded decoded(file += writer.take_last_chunk());
  EXPECT_TRUE(std::ranges::equal(decoded.recording.processes, recording.processes));
  EXPECT_TRUE(std::ranges::equal(decoded.recording.threads, recording.threads));
  EXPECT_THAT(describe_limits(decoded.recording.info, decoded.recording.stats),
              ElementsAre(HasSubstr("cycles had a counter for only 75.00%")));
}

TEST(Pgdata, UnknownSectionsAreSkipped) {
  const Example example = random_recording(1);
  const Decoded contents(compressed("\x63\x03new" + uncompressed(example.file)));
  EXPECT_EQ(spell_samples(contents), example.samples);
}

TEST(Pgdata, NonsenseBehindAGoodChecksumIsRefusedOrConverts) {
  const std::string original = uncompressed(random_recording(2).file);
  std::mt19937 random(2);
  int converted = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string contents = original;
    for (int i = 0; i <= round % 3; ++i) {
      contents[random() % contents.size()] = static_cast<char>(random() >> (round % 2 * 29));
    }
    Profile profile;
    int64_t sample_count = 0;
    try {
      const Decoded decoded(compressed(contents));
      if (decoded.samples.empty()) continue;
      sample_count = std::ranges::count(decoded.samples, false, &Sample::is_span);
      profile = decoded.to_profile();
    } catch (const Error&) {
      continue;
    }
    const Report report = report_of(profile, 1, Detail::object);
    ASSERT_EQ(Stacks(write_folded(report)).total(), sample_count) << round;
    ++converted;
  }
  EXPECT_GT(converted, 300);
}

}  // namespace
}  // namespace profgrind::testing
