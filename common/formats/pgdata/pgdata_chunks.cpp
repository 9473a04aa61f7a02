#include "formats/pgdata/pgdata_chunks.h"

#include <algorithm>

#include "base/byte_writer.h"
#include "base/checksum.h"
#include "base/text.h"
#include "formats/pgdata/pgdata_layout.h"

namespace profgrind::pgdata {
namespace {

constexpr size_t own_block_size = 160;

size_t checked(size_t zstd_result) {
  if (ZSTD_isError(zstd_result) != 0) throw Error("zstd: {}", ZSTD_getErrorName(zstd_result));
  return zstd_result;
}

}  // namespace

std::string file_header() {
  ByteWriter header;
  header.bytes(magic);
  header.little_endian(format_version, 4);
  return header.written();
}

ChunkWriter::ChunkWriter() : context_(ZSTD_createCCtx()) {
  // A second's worth of data is only some kilobytes. So the compression level is high, but the tables are
  // small and cheap to clear.
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 9);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, window_log);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_hashLog, 16);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_chainLog, 16);
}

void ChunkWriter::add(std::string_view piece) {
  plain_size_ += piece.size();
  compress(piece, piece.size() >= own_block_size ? ZSTD_e_flush : ZSTD_e_continue);
}

std::string ChunkWriter::finish_chunk(bool ends_frame) {
  compress({}, ZSTD_e_flush);
  // Pads the chunk so that it stays within the reader's limit on the compression ratio. Three zero bytes are
  // an empty zstd block.
  while (compressed_.size() * best_compression < plain_size_) compressed_.append(3, '\0');
  plain_size_ = 0;
  if (ends_frame) compress({}, ZSTD_e_end);
  ByteWriter chunk;
  chunk.little_endian(compressed_.size(), 4);
  chunk.little_endian(checksum(compressed_), 4);
  chunk.bytes(compressed_);
  compressed_.clear();
  return chunk.written();
}

void ChunkWriter::compress(std::string_view bytes, ZSTD_EndDirective directive) {
  ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
  size_t unflushed = 0;
  do {
    const size_t used = compressed_.size();
    compressed_.resize(used + ZSTD_compressBound(bytes.size() + unflushed));
    ZSTD_outBuffer output{compressed_.data(), compressed_.size(), used};
    unflushed = checked(ZSTD_compressStream2(context_.get(), &output, &input, directive));
    compressed_.resize(output.pos);
  } while (input.pos < input.size || (directive != ZSTD_e_continue && unflushed != 0));
}

ChunkReader::ChunkReader(std::string_view file)
    : file_size_(file.size()), rest_(file), context_(ZSTD_createDCtx()) {
  if (file.empty()) throw Error("the file is empty");
  if (!file.starts_with(magic)) throw Error("not a .pgdata recording; pgcollect makes one");
  rest_.skip(magic.size());
  version_ = static_cast<uint32_t>(rest_.little_endian(4));
  if (version_ == 0 || version_ > format_version) {
    throw Error(
        "format version {} is unknown to this release, which reads versions 1 to {}; upgrade profgrind",
        version_, format_version);
  }
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_log);
}

std::optional<std::string> ChunkReader::next() {
  return rest_.empty() ? std::nullopt : std::optional(decompress(next_compressed()));
}

std::optional<std::string> ChunkReader::skip_to_last() {
  std::string_view last;
  while (!rest_.empty()) last = next_compressed();
  return last.starts_with("\x28\xb5\x2f\xfd") ? std::optional(decompress(last)) : std::nullopt;
}

std::string_view ChunkReader::next_compressed() {
  if (rest_.size() < 8) throw CutShort();
  const uint64_t size = rest_.little_endian(4);
  const uint64_t expected = rest_.little_endian(4);
  if (size > rest_.size() && size <= max_chunk_size) throw CutShort();
  const std::string_view compressed = rest_.bytes(size);
  if (size == 0 || checksum(compressed) != expected) throw Error("wrong checksum");
  return compressed;
}

std::string ChunkReader::decompress(std::string_view compressed) {
  std::string contents;
  ZSTD_inBuffer input{compressed.data(), compressed.size(), 0};
  ZSTD_outBuffer output{nullptr, 0, 0};
  while (input.pos < input.size || output.pos == output.size) {
    if (output.pos == output.size) {
      const size_t limit =
          std::min(max_chunk_size, free_size + best_compression * position() - unpacked_size_);
      if (contents.size() >= limit) {
        throw Error("a chunk unpacks to more than the limit of {}", format_bytes(limit));
      }
      contents.resize(std::min(2 * (contents.size() + 2 * compressed.size()), limit));
      output = {contents.data(), contents.size(), output.pos};
    }
    checked(ZSTD_decompressStream(context_.get(), &output, &input));
  }
  contents.resize(output.pos);
  unpacked_size_ += output.pos;
  return contents;
}

}  // namespace profgrind::pgdata
