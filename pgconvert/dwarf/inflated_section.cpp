#include "pgconvert/dwarf/inflated_section.h"

#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <cstdlib>
#include <string>

#include "base/error.h"

namespace profgrind {
namespace {

constexpr uint32_t compressed_by_zstd = 2;  // ELFCOMPRESS_ZSTD, which older headers lack
constexpr uint64_t max_compression_ratio = 1 << 15;
constexpr size_t largest_in_memory = size_t{32} << 20;
constexpr size_t block_size = 1 << 20;

bool inflate_at_once(uint32_t method, std::string_view input, void* output, size_t size) {
  if (method == compressed_by_zstd) return ZSTD_decompress(output, size, input.data(), input.size()) == size;
  const Owner<libdeflate_decompressor, libdeflate_free_decompressor> inflater(
      libdeflate_alloc_decompressor());
  return libdeflate_zlib_decompress(inflater.get(), input.data(), input.size(), output, size, nullptr) ==
         LIBDEFLATE_SUCCESS;
}

// Returns false on damage, and when the disk is full.
bool inflate_to_file(uint32_t method, std::string_view input, const ElfFile& source, int output,
                     size_t size) {
  const Owner<ZSTD_DCtx, ZSTD_freeDCtx> zstd(ZSTD_createDCtx());
  z_stream zlib{};
  inflateInit(&zlib);
  const Owner<z_stream, inflateEnd> zlib_owner(&zlib);
  std::string block(block_size, '\0');
  while (size != 0) {
    ZSTD_inBuffer in{input.data(), std::min(input.size(), block_size), 0};
    ZSTD_outBuffer out{block.data(), std::min(size, block_size), 0};
    if (method == compressed_by_zstd) {
      if (ZSTD_isError(ZSTD_decompressStream(zstd.get(), &out, &in)) != 0) return false;
    } else {
      zlib.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
      zlib.avail_in = static_cast<uInt>(in.size);
      zlib.next_out = reinterpret_cast<Bytef*>(block.data());
      zlib.avail_out = static_cast<uInt>(out.size);
      if (inflate(&zlib, Z_NO_FLUSH) < 0) return false;
      in.pos = in.size - zlib.avail_in;
      out.pos = out.size - zlib.avail_out;
    }
    if (in.pos + out.pos == 0 || write(output, block.data(), out.pos) != static_cast<ssize_t>(out.pos)) {
      return false;
    }
    input.remove_prefix(in.pos);
    size -= out.pos;
    source.release_pages();
  }
  return true;
}

}  // namespace

CompressedSection::CompressedSection(const ElfFile& file, const ElfSection& section) : name(section.name) {
  if (gelf_getchdr(section.handle, &header) == nullptr ||
      header.ch_size / max_compression_ratio > section.header.sh_size ||
      (header.ch_type != ELFCOMPRESS_ZLIB && header.ch_type != compressed_by_zstd)) {
    throw Error("{} has a bad compression header", section.name);
  }
  bytes = section.bytes().substr(gelf_fsize(file.handle(), ELF_T_CHDR, 1, EV_CURRENT));
}

InflatedSection::InflatedSection(const ElfFile& file, const CompressedSection& section)
    : size_(section.header.ch_size) {
  if (size_ > largest_in_memory) {
    const FileDescriptor spill = open_nameless_file();
    if (spill && inflate_to_file(section.header.ch_type, section.bytes, file, spill.get(), size_)) {
      data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, spill.get(), 0);
      is_mapped_ = data_ != MAP_FAILED;
      if (is_mapped_) return;
    }
  }
  Owner<void, free> memory(std::malloc(size_));
  if (!memory || !inflate_at_once(section.header.ch_type, section.bytes, memory.get(), size_)) {
    throw Error("cannot decompress {}", section.name);
  }
  data_ = memory.release();
}

InflatedSection::~InflatedSection() {
  if (is_mapped_) {
    munmap(data_, size_);
  } else {
    std::free(data_);
  }
}

void InflatedSection::release_pages() const {
  if (is_mapped_) madvise(data_, size_, MADV_DONTNEED);
}

}  // namespace profgrind
