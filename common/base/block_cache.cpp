#include "base/block_cache.h"

#include <algorithm>

namespace profgrind {
namespace {

constexpr size_t cached_block_size = 4096;
constexpr size_t most_cached_blocks = 1021;

}  // namespace

std::string BlockCache::read(const FileDescriptor& file, uint64_t offset, size_t count) {
  if (count > cached_block_size) return file.read_at(offset, count);
  const std::lock_guard lock(mutex_);
  blocks_.resize(most_cached_blocks);
  std::string bytes;
  while (bytes.size() < count) {
    const uint64_t position = offset + bytes.size();
    const uint64_t number = position / cached_block_size;
    Block& block = blocks_[number % blocks_.size()];
    if (block.number != number) block = {number, file.read_at(number * cached_block_size, cached_block_size)};
    if (position % cached_block_size >= block.bytes.size()) break;
    bytes.append(block.bytes, position % cached_block_size, count - bytes.size());
  }
  return bytes;
}

}  // namespace profgrind
