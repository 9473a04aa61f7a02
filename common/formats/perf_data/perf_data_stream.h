// Splits the data of a perf.data into records, and decompresses those that `perf record -z` compressed.
#pragma once

#include <zstd.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/input.h"
#include "base/owner.h"

namespace profgrind {

class PerfDataStream {
 public:
  // The records start at the current position of `input`. They take `size` bytes, or the rest of the input if
  // `size` is UINT64_MAX.
  PerfDataStream(Input& input, uint64_t size) : input_(input), left_(size), has_size_(size != UINT64_MAX) {}

  // A record with its header, valid until the next call. Throws Error on damage.
  std::optional<std::string_view> next();
  uint64_t position() const { return input_.position(); }

 private:
  std::optional<std::string_view> next_stored();
  std::optional<std::string_view> next_unpacked();

  Input& input_;
  uint64_t left_;
  bool has_size_;
  uint64_t last_size_ = 0;
  // All compressed records continue one zstd stream, and a record can straddle two of them.
  Owner<ZSTD_DCtx, ZSTD_freeDCtx> context_;
  ZSTD_inBuffer packed_{};
  std::string unpacked_;
  size_t start_ = 0;
  size_t end_ = 0;
};

}  // namespace profgrind
