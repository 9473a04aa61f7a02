#include "formats/perf_data/perf_data_stream.h"

#include <linux/perf_event.h>

#include <cstring>

#include "base/byte_reader.h"
#include "formats/reading.h"

namespace profgrind {
namespace {

enum RecordType {
  tracing_data = 66,
  trace_description = 70,
  trace_data = 71,
  compressed = 81,
  compressed_with_size = 83
};

constexpr size_t unpacked_size = 256 << 10;

perf_event_header header_of(std::string_view bytes) {
  const auto header = ByteReader(bytes).native<perf_event_header>();
  if (header.size < sizeof header) throw Error("a record has no size");
  return header;
}

}  // namespace

std::optional<std::string_view> PerfDataStream::next() {
  for (;;) {
    if (const std::optional<std::string_view> record = next_unpacked()) return record;
    const std::optional<std::string_view> record = next_stored();
    if (!record && start_ != end_) throw Error("the compressed data ends too soon");
    if (!record) return record;

    ByteReader in(*record);
    const uint32_t type = in.native<perf_event_header>().type;
    if (type == trace_description || type == trace_data) {
      throw Unsupported(
          "hardware traces (Intel PT, CoreSight, SPE) are not supported; 'perf inject --itrace --strip' "
          "makes samples of them");
    }
    if (type == tracing_data) last_size_ += in.native<uint32_t>();
    if (type != compressed && type != compressed_with_size) return record;

    const std::string_view payload = type == compressed ? in.rest() : in.bytes(in.native<uint64_t>());
    packed_ = {payload.data(), payload.size(), 0};
    if (!context_) {
      context_.reset(ZSTD_createDCtx());
      unpacked_.resize(unpacked_size);
    }
  }
}

std::optional<std::string_view> PerfDataStream::next_stored() {
  packed_ = {};
  const uint64_t done = std::exchange(last_size_, 0);
  if (!input_.skip(done) || done > left_) throw Error("the data ends too soon");
  left_ -= done;
  if (left_ == 0 || (!has_size_ && input_.peek(1).empty())) return std::nullopt;
  const size_t size = header_of(input_.peek(sizeof(perf_event_header))).size;
  if (size > left_) throw Error("a record reaches past the data");
  const std::string_view record = ByteReader(input_.peek(size)).bytes(size);
  last_size_ = size;
  return record;
}

std::optional<std::string_view> PerfDataStream::next_unpacked() {
  while (context_) {
    const std::string_view ready(unpacked_.data() + start_, end_ - start_);
    if (ready.size() >= sizeof(perf_event_header) && ready.size() >= header_of(ready).size) {
      start_ += header_of(ready).size;
      return ready.substr(0, header_of(ready).size);
    }
    const bool was_full = end_ == unpacked_.size();
    if (packed_.pos == packed_.size && !was_full) break;
    std::memmove(unpacked_.data(), ready.data(), ready.size());
    ZSTD_outBuffer output{unpacked_.data(), unpacked_.size(), ready.size()};
    const size_t result = ZSTD_decompressStream(context_.get(), &output, &packed_);
    if (ZSTD_isError(result) != 0) throw Error("zstd: {}", ZSTD_getErrorName(result));
    start_ = 0;
    end_ = output.pos;
  }
  return std::nullopt;
}

}  // namespace profgrind
