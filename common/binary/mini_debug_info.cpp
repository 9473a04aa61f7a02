#include "binary/mini_debug_info.h"

#include <lzma.h>

namespace profgrind {

std::unique_ptr<ElfFile> open_mini_debug_info(const ElfFile& file) {
  constexpr size_t size_limit = size_t{1} << 30;
  const ElfSection* section = file.section(".gnu_debugdata");
  if (section == nullptr) return nullptr;

  lzma_stream stream = LZMA_STREAM_INIT;
  const Owner<lzma_stream, lzma_end> stream_owner(&stream);
  lzma_ret status = lzma_stream_decoder(&stream, size_limit, 0);
  stream.next_in = reinterpret_cast<const uint8_t*>(section->bytes().data());
  stream.avail_in = section->bytes().size();

  std::string image;
  while (status == LZMA_OK && image.size() < size_limit) {
    image.resize(2 * stream.total_out + 4096);
    stream.next_out = reinterpret_cast<uint8_t*>(image.data()) + stream.total_out;
    stream.avail_out = image.size() - stream.total_out;
    status = lzma_code(&stream, LZMA_FINISH);
  }
  image.resize(stream.total_out);
  return status == LZMA_STREAM_END ? ElfFile::from_image(std::move(image), file.path()) : nullptr;
}

}  // namespace profgrind
