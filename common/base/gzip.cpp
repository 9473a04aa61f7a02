#include "base/gzip.h"

#include <libdeflate.h>

#include <new>

#include "base/owner.h"

namespace profgrind {

std::string gzip(std::string_view bytes) {
  constexpr int level = 2;  // the default would take three times as long to save a tenth
  const Owner<libdeflate_compressor, libdeflate_free_compressor> compressor(
      libdeflate_alloc_compressor(level));
  if (!compressor) throw std::bad_alloc();
  const size_t bound = libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  const auto packed = std::make_unique_for_overwrite<char[]>(bound);
  return {packed.get(),
          libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), packed.get(), bound)};
}

}  // namespace profgrind
