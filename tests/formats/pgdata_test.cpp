// Writing and reading .pgdata, whole and damaged.
#include <fmt/core.h>

#include <random>

#include "formats/pgdata/pgdata_reader.h"
#include "formats/pgdata/pgdata_writer.h"
#include "model/stack_interner.h"
#include "pgconvert/analysis/report.h"
#include "pgconvert/writers/output_format.h"
#include "tests/support/fixtures.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

// Everything that a sample refers to, spelled out.
std::vector<std::string> spell_samples(const Profile& profile) {
  std::vector<std::string> texts;
  for (size_t i = 0; i < profile.samples.size(); ++i) {
    const Sample& sample = profile.samples[i];
    const Thread& thread = profile.threads[sample.thread];
    std::string text = fmt::format("{} {} {} {}/{} {}", sample.time, static_cast<int>(sample.end),
                                   profile.values_of(i)[0], thread.pid, thread.tid, thread.name);
    for (StackId stack = sample.stack; stack != no_id<StackId>; stack = profile.stacks[stack].parent) {
      const Location& location = profile.locations[profile.stacks[stack].location];
      const Symbol& symbol = profile.symbols[location.symbol];
      text += fmt::format(" <{} {} {} {} {} {} {}", location.offset.value, location.is_call, symbol.name,
                          symbol.start.value, symbol.owner.value, symbol.is_part,
                          profile.modules[symbol.module].path);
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
  Profile profile = empty_recording();
  PgdataWriter writer(profile);
  StackInterner stacks(profile.stacks);
  Example example;
  for (int chunk = 0; chunk < 3; ++chunk) {
    Module module;
    module.path = "/no/such/module" + std::to_string(chunk);
    profile.modules.add(module);
    profile.threads.add({below(1 << 22), below(1 << 22), "thread"});
    for (int i = 0; i < 6; ++i) {
      const FileOffset start{random() >> (2 + below(60))};
      const SymbolId symbol =
          profile.symbols.add({ModuleId{below(profile.modules.size())}, start, start - below(3),
                               i == 0 ? "" : "f" + std::to_string(random()), below(2) == 0});
      for (int j = 0; j < 3; ++j) profile.locations.add({symbol, start + below(300), below(2) == 0});
    }
    for (int i = 0; i < 20; ++i) {
      StackId stack = no_id<StackId>;
      for (uint32_t depth = 1 + below(6); depth > 0; --depth) {
        stack = stacks.push(stack, LocationId{below(1 + below(profile.locations.size()))});
      }
      profile.add_recorded_sample(
          {below(1 << 20) * pgdata::time_unit, stack, ThreadId{below(profile.threads.size())},
           static_cast<StackEnd>(below(stack_end_count))},
          below(1U << 31));
    }
    for (const std::string& text : spell_samples(profile)) example.samples.push_back(text);
    example.file += chunk == 2 ? writer.take_last_chunk() : writer.take_chunk();
  }
  return example;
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
    const ProfileContents contents = read_pgdata(example.file);
    ASSERT_EQ(spell_samples(contents.profile), example.samples) << "seed " << seed;
    ASSERT_THAT(contents.warnings, IsEmpty());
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
        ASSERT_FALSE(read_pgdata_overview(file)) << at;
        const ProfileContents contents = read_pgdata(file);
        const std::vector<std::string> kept = spell_samples(contents.profile);
        ASSERT_TRUE(std::equal(kept.begin(), kept.end(), example.samples.begin())) << at;
        ASSERT_THAT(contents.warnings, ElementsAre(HasSubstr("kept the " + std::to_string(kept.size()))));
        kept_counts.insert(kept.size());
      } catch (const Error&) {
        kept_counts.insert(0);
      }
    }
  }
  EXPECT_THAT(kept_counts, ElementsAre(0, 20, 40, 60));
}

TEST(Pgdata, TheStoredOverviewIsThatOfTheSamples) {
  const auto numbers = [](const Overview& counts) {
    return std::tuple(counts.processes, counts.threads, counts.sampled.objects, counts.sampled.entries,
                      counts.with_callers.objects, counts.with_callers.entries, counts.totals,
                      counts.samples.whole(), counts.samples.truncated());
  };
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const std::string file = random_recording(seed).file;
    const Profile whole = read_pgdata(file).profile;
    OverviewCounter counter;
    counter.add_samples(whole);
    const Overview stored =
        read_pgdata_overview(file).value_or(ProfileContents()).overview.value_or(Overview());
    ASSERT_EQ(numbers(stored), numbers(counter.result(whole)));
    ASSERT_EQ(stored.with_callers.entries, whole.locations.size());
    ASSERT_EQ(stored.samples.recorded(), 60);
  }
}

TEST(Pgdata, UnknownSectionsAreSkipped) {
  const Example example = random_recording(1);
  const ProfileContents contents = read_pgdata(compressed("\x63\x03new" + uncompressed(example.file)));
  EXPECT_EQ(spell_samples(contents.profile), example.samples);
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
    try {
      profile = read_pgdata(compressed(contents)).profile;
    } catch (const Error&) {
      continue;
    }
    const Report report = report_of(profile, 1, Detail::object);
    ASSERT_EQ(Stacks(write_folded(report)).total(), profile.samples.size()) << round;
    ++converted;
  }
  EXPECT_GT(converted, 300);
}

}  // namespace
}  // namespace profgrind::testing
