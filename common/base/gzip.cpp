#include "base/gzip.h"

#include <libdeflate.h>

#include <new>

#include "base/byte_reader.h"
#include "base/owner.h"

namespace profgrind {

std::string gzip(std::string_view bytes) {
  constexpr int level = 2;  // higher levels are slower, and barely shrink a profile
  const Owner<libdeflate_compressor, libdeflate_free_compressor> compressor(
      libdeflate_alloc_compressor(level));
  if (!compressor) throw std::bad_alloc();
  const size_t bound = libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  const auto packed = std::make_unique_for_overwrite<char[]>(bound);
  return {packed.get(),
          libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), packed.get(), bound)};
}

size_t stated_gunzipped_size(std::string_view packed) {
  return packed.size() < 4 ? 0 : ByteReader(packed.substr(packed.size() - 4)).little_endian(4);
}

bool gunzip(std::string_view packed, std::span<char> plain) {
  const Owner<libdeflate_decompressor, libdeflate_free_decompressor> decompressor(
      libdeflate_alloc_decompressor());
  size_t used = 0;
  return decompressor &&
         libdeflate_gzip_decompress_ex(decompressor.get(), packed.data(), packed.size(), plain.data(),
                                       plain.size(), &used, nullptr) == LIBDEFLATE_SUCCESS &&
         used == packed.size();
}

}  // namespace profgrind
