// Serves small reads of a file from the blocks that earlier reads have fetched. A system call costs far more
// than copying a block, and a binary's names, unwind entries and code are read a few bytes at a time.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "base/file.h"

namespace profgrind {

// Caches the blocks of one file. Thread-safe.
class BlockCache {
 public:
  // Returns fewer than `count` bytes at the end of the file, or after a read error.
  std::string read(const FileDescriptor& file, uint64_t offset, size_t count);

 private:
  struct Block {
    uint64_t number = UINT64_MAX;
    std::string bytes;
  };

  std::mutex mutex_;
  std::vector<Block> blocks_;  // direct-mapped by block number
};

}  // namespace profgrind
