#include "formats/pgdata/pgdata_reader.h"

#include "formats/pgdata/pgdata_chunks.h"
#include "formats/pgdata/pgdata_stacks.h"
#include "model/limits.h"
#include "model/sample_sums.h"

namespace profgrind {
namespace {

using pgdata::Section;

template <class Enum>
Enum read_enum(ByteReader& reader, size_t count) {
  const uint64_t number = reader.varint();
  if (number >= count) throw Error("a code is out of range");
  return static_cast<Enum>(number);
}

uint32_t read_32(ByteReader& reader) {
  return static_cast<uint32_t>(reader.varint());
}

class SectionReader {
 public:
  SectionReader(Profile& profile, bool needs_times, size_t expected_stacks = 0)
      : profile_(profile), stacks_(profile), samples_(profile, needs_times, expected_stacks) {}

  bool started() const { return !profile_.value_types.empty(); }
  bool ended() const { return ended_; }

  void read_chunk(ByteReader chunk) {
    while (!chunk.empty()) {
      const uint64_t kind = chunk.varint();
      const ByteReader contents(chunk.counted_bytes());
      if (kind <= static_cast<uint64_t>(Section::end)) read_section(static_cast<Section>(kind), contents);
    }
  }

  // Fills in no more of the profile than its recording and totals.
  std::optional<Overview> read_overview(ByteReader chunk) {
    if (chunk.varint() != static_cast<uint64_t>(Section::overview)) return std::nullopt;
    ByteReader in(chunk.counted_bytes());
    for (const Section kind : {Section::recording, Section::totals}) {
      read_section(kind, ByteReader(in.counted_bytes()));
    }
    Overview overview{in.varint(), in.varint(), {in.varint(), in.varint()}, {in.varint(), in.varint()},
                      {},          {}};
    for (size_t i = 0; i < profile_.value_types.size(); ++i) {
      overview.totals.push_back(read_enum<int64_t>(in, INT64_MAX));
    }
    const auto end_count = read_enum<size_t>(in, stack_end_count + 1);
    for (size_t end = 0; end < end_count; ++end) {
      overview.samples.set(static_cast<StackEnd>(end), in.varint());
    }
    return overview;
  }

  void finish() {
    samples_.finish();
    profile_.name_processes();
  }

 private:
  void read_section(Section kind, ByteReader in) {
    if (started() == (kind == Section::recording)) throw Error("a section is out of place");
    switch (kind) {
      case Section::recording:
        return read_recording(in);
      case Section::modules:
        while (!in.empty()) read_module(in);
        return;
      case Section::threads:
        while (!in.empty()) read_thread(in);
        return;
      case Section::samples:
        return read_samples(in);
      case Section::jit_functions:
        while (!in.empty()) read_jit_function(in);
        return;
      case Section::totals:
        for (const auto field : totals_fields) profile_.totals.*field = in.varint();
        return;
      case Section::end:
        ended_ = true;
        return;
      case Section::overview:
        return;
    }
  }

  void read_recording(ByteReader& in) {
    Recording& recording = profile_.recording;
    recording.command.resize(checked_word_count(in.varint()));
    for (std::string& word : recording.command) word = in.counted_bytes();
    recording.pid = read_32(in);
    std::vector<Event> events(read_enum<size_t>(in, most_events + 1));
    if (events.empty()) throw Error("there is no event");
    for (Event& event : events) {
      for (std::string* text : {&event.name, &event.value.name, &event.value.unit}) {
        *text = in.counted_bytes();
      }
    }
    recording.frequency = in.varint();
    recording.unwind = in.counted_bytes();
    recording.stack_window = in.varint();
    recording.start_time = in.varint();
    recording.includes_kernel = (in.varint() & 1) != 0;
    profile_.set_events(std::move(events));
  }

  void read_module(ByteReader& in) {
    Module module;
    module.kind = read_enum<ModuleKind>(in, static_cast<size_t>(ModuleKind::invented) + 1);
    module.path = checked_name(in.counted_bytes());
    module.identity.build_id = in.counted_bytes();
    module.identity.code_checksum = read_32(in);
    module.identity.debug_link.name = in.counted_bytes();
    module.identity.debug_link.checksum = read_32(in);
    module.had_symtab = (in.varint() & 1) != 0;
    for (uint64_t count = in.varint(); count > 0; --count) {
      module.segments.push_back({FileOffset{in.varint()}, ElfAddress{in.varint()}, in.varint()});
    }
    if (module.kind == ModuleKind::anonymous) samples_.keep_times();
    profile_.modules.add(std::move(module));
  }

  void read_thread(ByteReader& in) {
    pid_ += in.signed_varint();
    const uint64_t tid = pid_ + in.signed_varint();
    profile_.threads.add(
        {static_cast<uint32_t>(pid_), static_cast<uint32_t>(tid), std::string(in.counted_bytes())});
  }

  void read_samples(ByteReader& in) {
    std::array<uint64_t, pgdata::column_count> sizes{};
    for (uint64_t i = 0, count = in.varint(); i < count; ++i) {
      const uint64_t size = in.varint();
      if (i < sizes.size()) sizes[i] = size;
    }
    pgdata::ColumnReaders columns;
    for (size_t i = 0; i < columns.size(); ++i) columns[i] = ByteReader(in.bytes(sizes[i]));

    const size_t event_count = profile_.recording.events.size();
    while (!columns[pgdata::sample_thread].empty()) {
      const uint8_t event =
          event_count > 1 ? read_enum<uint8_t>(columns[pgdata::sample_event], event_count) : 0;
      tick_ += columns[pgdata::sample_time].signed_varint();
      const uint64_t period = periods_[event] += columns[pgdata::sample_period].signed_varint();
      // With the sum in range, no report can overflow.
      if (__builtin_add_overflow(period_sum_, period, &period_sum_)) throw Error("a period is out of range");
      samples_.add({.time = tick_ * pgdata::time_unit,
                    .stack = stacks_.decode(columns),
                    .thread = pgdata::read_id(columns[pgdata::sample_thread], profile_.threads),
                    .end = read_enum<StackEnd>(columns[pgdata::sample_end], stack_end_count),
                    .event = event},
                   static_cast<int64_t>(period));
    }
  }

  void read_jit_function(ByteReader& in) {
    profile_.jit_functions.push_back({.module = pgdata::read_id(in, profile_.modules),
                                      .start = {in.varint()},
                                      .size = in.varint(),
                                      .sequence = in.varint(),
                                      .loaded_after = in.varint() * pgdata::time_unit,
                                      .loaded_before = in.varint() * pgdata::time_unit,
                                      .name = checked_name(in.counted_bytes())});
  }

  Profile& profile_;
  pgdata::StackDecoder stacks_;
  SampleSums samples_;
  bool ended_ = false;
  uint64_t pid_ = 0;
  uint64_t tick_ = 0;
  std::array<uint64_t, most_events> periods_{};
  int64_t period_sum_ = 0;
};

}  // namespace

std::optional<ProfileContents> read_pgdata_overview(std::string_view bytes) {
  ProfileContents contents;
  try {
    if (const std::optional<std::string> last = pgdata::ChunkReader(bytes).skip_to_last()) {
      contents.overview = SectionReader(contents.profile, false).read_overview(ByteReader(*last));
    }
  } catch (const Error&) {
    return std::nullopt;  // reading it whole tells where the damage is
  }
  return contents.overview && contents.overview->samples.recorded() != 0 ? std::optional(std::move(contents))
                                                                         : std::nullopt;
}

ProfileContents read_pgdata(std::string_view bytes, bool needs_times) {
  ProfileContents contents;
  std::string damage;
  pgdata::ChunkReader chunks(bytes);
  // Room that is not used costs nothing, and growing a vector costs its page faults twice.
  const size_t plenty = std::min<size_t>(2 * bytes.size(), 1 << 22);
  contents.profile.samples.reserve(plenty);
  contents.profile.values.reserve(2 * plenty);
  contents.profile.stacks.reserve(plenty);
  SectionReader sections(contents.profile, needs_times, plenty);
  size_t position = chunks.position();
  try {
    for (; const std::optional<std::string> chunk = chunks.next(); position = chunks.position()) {
      sections.read_chunk(ByteReader(*chunk));
    }
    if (!sections.ended()) damage = "cut short (pgcollect was killed, or is still running)";
  } catch (const pgdata::CutShort&) {
    damage = fmt::format("cut short after byte {} (a full disk, or an incomplete copy)", position);
  } catch (const Error& error) {
    damage = fmt::format("damaged at byte {} ({})", position, error.what());
  }
  sections.finish();
  if (!damage.empty()) keep_up_to_damage(contents, damage);
  return contents;
}

}  // namespace profgrind
