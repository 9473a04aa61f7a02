#include "formats/perf_data/perf_data_reader.h"

#include <deque>
#include <map>

#include "formats/perf_data/perf_data_importer.h"
#include "formats/perf_data/perf_data_stream.h"

namespace profgrind {
namespace {

// Merges the streams by time, always reading the one that is furthest behind. Returns the damage that ended
// one of them, if any.
std::string read_streams(std::deque<PerfDataStream>& streams, PerfDataImporter& importer) {
  std::string damage;
  std::multimap<uint64_t, PerfDataStream*> by_time;
  for (PerfDataStream& stream : streams) by_time.emplace(0, &stream);
  while (!by_time.empty()) {
    PerfDataStream& stream = *by_time.extract(by_time.begin()).mapped();
    const uint64_t limit = by_time.empty() ? UINT64_MAX : by_time.begin()->first;
    try {
      while (const std::optional<std::string_view> record = stream.next()) {
        if (const uint64_t time = importer.add(*record); time > limit) {
          by_time.emplace(time, &stream);
          break;
        }
      }
    } catch (const Unsupported&) {
      throw;
    } catch (const Error& error) {
      damage = describe_damage(stream.position(), error);
    }
  }
  return damage;
}

}  // namespace

std::string read_perf_data(Input& input, const ReadSettings& settings, Recording& recording,
                           SampleSink& sink) {
  PerfDataHeader header;
  if (!PerfDataHeader::is_pipe(input.peek(PerfDataHeader::pipe_size))) {
    // The build ids are at the end of the file but are needed first, so the input must be seekable.
    if (input.random_access() == nullptr) {
      Input copy = input.copy_to_file();
      return read_perf_data(copy, settings, recording, sink);
    }
    header.read_file(*input.random_access());
  }
  if (header.is_directory && settings.directory.empty()) {
    throw Error("it is only the head of a recording; name its directory");
  }
  raise_descriptor_limit();

  input.skip(header.data_start);
  std::deque<PerfDataStream> streams;
  streams.emplace_back(input, header.data_size);
  std::deque<Input> parts;
  while (FileDescriptor part = header.is_directory ? open_regular_file(fmt::format(
                                                         "{}/data.{}", settings.directory, parts.size()))
                                                   : FileDescriptor()) {
    streams.emplace_back(parts.emplace_back(std::move(part)), UINT64_MAX);
  }

  PerfDataImporter importer(recording, sink, header, input.modified(), settings);
  std::string damage = read_streams(streams, importer);
  importer.finish();
  return header.is_unfinished ? "cut short (perf was killed, or is still running)" : damage;
}

}  // namespace profgrind
