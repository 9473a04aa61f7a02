#include "formats/pgdata/pgdata_reader.h"

#include "formats/pgdata/pgdata_chunks.h"
#include "formats/pgdata/pgdata_stacks.h"
#include "formats/pgdata/pgdata_tables.h"
#include "model/sample_values.h"

namespace profgrind {
namespace {

using namespace pgdata;

class SectionReader {
 public:
  SectionReader(Recording& recording, SampleSink& sink, uint32_t version)
      : info_(recording.info),
        sink_(sink),
        version_(version),
        tables_(recording, version),
        stacks_(recording.code) {}

  bool has_ended() const { return has_ended_; }

  void read_chunk(ByteReader chunk) {
    while (!chunk.empty()) {
      const uint64_t number = chunk.varint();
      ByteReader contents(chunk.counted_bytes());
      if (number > static_cast<uint64_t>(Section::last_known)) continue;
      const auto kind = static_cast<Section>(number);
      if (info_.events.empty() != (kind == Section::recording)) throw Error("a section is out of place");
      has_ended_ |= kind == Section::end;
      kind == Section::samples ? read_samples(contents) : tables_.read(kind, contents);
    }
  }

 private:
  void read_samples(ByteReader& in) {
    std::array<uint64_t, column_count> sizes{};
    for (uint64_t i = 0, count = in.varint(); i < count; ++i) {
      const uint64_t size = in.varint();
      if (i < sizes.size()) sizes[i] = size;
    }
    ColumnReaders columns;
    for (size_t i = 0; i < columns.size(); ++i) columns[i] = ByteReader(in.bytes(sizes[i]));
    while (!columns[sample_thread].empty()) sink_.add(read_sample(columns));
  }

  Sample read_sample(ColumnReaders& columns) {
    Sample sample;
    if (info_.events.size() > 1) {
      sample.event = read_code<uint8_t>(columns[sample_event], info_.events.size());
    }
    const auto code = read_code<uint8_t>(columns[sample_end], sample_kind_count * sample_kind_step);
    if (code % sample_kind_step >= stack_end_count) throw Error("a code is out of range");
    sample.end = static_cast<StackEnd>(code % sample_kind_step);
    const auto kind = static_cast<SampleKind>(code / sample_kind_step);
    const uint64_t weight = last_weights_[sample.event][kind] += columns[sample_weight].signed_varint();
    sample.weight = static_cast<int64_t>(weight);
    if (kind == exact_span || (version_ == 1 && info_.events[sample.event].is_wait())) sample.length = weight;
    if (kind == spread_span) sample.length = columns[sample_length].varint();
    sample.time = (tick_ += columns[sample_time].signed_varint()) * time_unit;
    sample.stack = stacks_.decode(columns);
    sample.thread = tables_.read_thread_id(columns[sample_thread]);
    return sample;
  }

  const RecordingInfo& info_;
  SampleSink& sink_;
  uint32_t version_;
  TableDecoder tables_;
  StackDecoder stacks_;
  bool has_ended_ = false;
  uint64_t tick_ = 0;
  LastWeights last_weights_{};
};

Overview read_overview(ByteReader in, Recording& recording, uint32_t version) {
  TableDecoder tables(recording, version);
  for (const Section kind : {Section::recording, Section::totals}) {
    tables.read(kind, ByteReader(in.counted_bytes()));
  }
  Overview overview{in.varint(), in.varint(), {in.varint(), in.varint()}, {in.varint(), in.varint()}, {}, {}};
  overview.totals.resize(SampleValues(recording.info.events).types().size());
  for (int64_t& total : overview.totals) total = read_code<int64_t>(in, INT64_MAX);
  const auto end_count = read_code<size_t>(in, stack_end_count + 1);
  for (size_t end = 0; end < end_count; ++end) overview.samples.add(static_cast<StackEnd>(end), in.varint());
  return overview;
}

}  // namespace

std::optional<Overview> read_pgdata_overview(std::string_view bytes, Recording& recording) {
  try {
    ChunkReader chunks(bytes);
    const std::string last = chunks.skip_to_last().value_or("");
    ByteReader in(last);
    if (in.empty() || in.varint() != static_cast<uint64_t>(Section::overview)) return std::nullopt;
    const Overview overview = read_overview(ByteReader(in.counted_bytes()), recording, chunks.version());
    return overview.samples.recorded() != 0 ? std::optional(overview) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // reading the whole file then tells where the damage is
  }
}

std::string read_pgdata(std::string_view bytes, Recording& recording, SampleSink& sink) {
  ChunkReader chunks(bytes);
  SectionReader sections(recording, sink, chunks.version());
  size_t position = chunks.position();
  try {
    for (; const std::optional<std::string> chunk = chunks.next(); position = chunks.position()) {
      sections.read_chunk(ByteReader(*chunk));
    }
    return sections.has_ended() ? "" : "cut short (pgcollect was killed, or is still running)";
  } catch (const CutShort&) {
    return fmt::format("cut short after byte {} (a full disk, or an incomplete copy)", position);
  } catch (const Error& error) {
    return fmt::format("damaged at byte {} ({})", position, error.what());
  }
}

}  // namespace profgrind
