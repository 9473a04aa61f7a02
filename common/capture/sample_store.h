// An arena for the registers and stacks of samples that are waiting to be unwound. One allocation per sample
// would cost more than unwinding it, and would make the thread that drains the ring buffers wait for malloc's
// lock.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace profgrind {

class SampleStore {
 public:
  using Block = std::shared_ptr<const uint64_t[]>;

  // Call this before each sample, with an upper bound on its size. The stored data is valid as long as the
  // returned block is held.
  Block reserve(size_t bytes) {
    const size_t words = bytes / 8 + 1;
    if (free_.size() < words) {
      const size_t size = std::max(words, block_words);
      auto block = std::make_shared_for_overwrite<uint64_t[]>(size);
      free_ = {block.get(), size};
      block_ = std::move(block);
    }
    return block_;
  }

  std::span<uint64_t> take_words(size_t count) {
    const std::span<uint64_t> taken = free_.first(count);
    free_ = free_.subspan(count);
    return taken;
  }

  std::string_view copy(std::string_view bytes) {
    char* start = reinterpret_cast<char*>(take_words((bytes.size() + 7) / 8).data());
    return {start, bytes.copy(start, bytes.size())};
  }

 private:
  static constexpr size_t block_words = 32 << 10;

  Block block_;
  std::span<uint64_t> free_;
};

}  // namespace profgrind
