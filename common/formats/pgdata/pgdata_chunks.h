// The container of .pgdata: a header, then checksummed chunks that continue one zstd stream.
#pragma once

#include <zstd.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/byte_reader.h"
#include "base/owner.h"

namespace profgrind::pgdata {

std::string file_header();

class ChunkWriter {
 public:
  ChunkWriter();

  // A large piece is compressed as a separate zstd block, so that it gets its own entropy tables.
  void add(std::string_view piece);
  // Returns a chunk with everything that was added since the previous chunk. If `ends_frame` is set, the zstd
  // frame ends here, so the next chunk can be decompressed on its own.
  std::string finish_chunk(bool ends_frame = false);

 private:
  void compress(std::string_view bytes, ZSTD_EndDirective directive);

  Owner<ZSTD_CCtx, ZSTD_freeCCtx> context_;
  std::string compressed_;
  size_t plain_size_ = 0;
};

// The file ends in the middle of a chunk.
class CutShort : public Error {
 public:
  CutShort() : Error("the file is cut short") {}
};

class ChunkReader {
 public:
  // Throws Error unless `file` starts with a header that this release reads.
  explicit ChunkReader(std::string_view file);

  // The next chunk's contents; nothing at the end of the file. Throws Error on damage.
  std::optional<std::string> next();
  // Checks all chunks, but unpacks only the last, which must start a zstd frame. Throws Error on damage.
  std::optional<std::string> skip_to_last();
  uint32_t version() const { return version_; }
  size_t position() const { return file_size_ - rest_.size(); }

 private:
  std::string_view next_compressed();
  std::string decompress(std::string_view compressed);

  size_t file_size_;
  uint32_t version_ = 0;
  size_t unpacked_size_ = 0;
  ByteReader rest_;
  Owner<ZSTD_DCtx, ZSTD_freeDCtx> context_;
};

}  // namespace profgrind::pgdata
