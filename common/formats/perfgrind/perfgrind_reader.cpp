#include "formats/perfgrind/perfgrind_reader.h"

#include "base/byte_reader.h"
#include "capture/record_pipeline.h"
#include "perf/record_decoder.h"

namespace profgrind {
namespace {

// Passes on the records, or only the mappings. Returns the damage at which it stopped, if any.
template <class Consume>
std::string for_each_record(std::string_view bytes, bool only_mappings, uint64_t modified, Consume consume) {
  perf_event_attr attributes{};
  attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
  RecordDecoder decoder;
  decoder.add_layout(attributes, 0);
  size_t position = 0;
  try {
    for (ByteReader in(bytes); !in.empty(); position = bytes.size() - in.size()) {
      const auto header = ByteReader(in).native<perf_event_header>();
      if (header.size < sizeof header ||
          (header.type != PERF_RECORD_MMAP && header.type != PERF_RECORD_SAMPLE)) {
        throw Error("no record starts there");
      }
      const std::string_view body = in.bytes(header.size);
      Record record;
      if ((only_mappings && header.type != PERF_RECORD_MMAP) || !decoder.decode(body, record)) continue;
      // Samples do not say which process they are from, so all share one address space.
      record.pid = record.tid = 0;
      if (auto* mapping = std::get_if<MappingRecord>(&record.body)) mapping->made_before = modified;
      consume(std::move(record));
    }
  } catch (const Error& error) {
    return describe_damage(position, error);
  }
  return "";
}

}  // namespace

std::string read_perfgrind(std::string_view bytes, uint64_t modified, const ReadSettings& settings,
                           Recording& recording, SampleSink& sink) {
  recording.info = {.format = FileFormat::perfgrind,
                    .includes_kernel = true,
                    .has_kernel_stacks = true,
                    .has_times = false};
  RecordPipeline pipeline(recording, sink, 0, Origin::elsewhere, settings.open_binary);

  // perfgrind saved the ring buffers one after another, so a sample can precede its mapping. Each sample uses
  // the last mapping of its address before it in the file, or else the first one after it.
  std::vector<Record> mappings;
  for_each_record(bytes, true, modified, [&](Record record) { mappings.push_back(std::move(record)); });
  for (size_t i = mappings.size(); i-- > 0;) pipeline.add(mappings[i]);
  recording.stats.mmap_events = 0;
  std::string damage =
      for_each_record(bytes, false, modified, [&](const Record& record) { pipeline.add(record); });
  pipeline.finish();
  return damage;
}

}  // namespace profgrind
