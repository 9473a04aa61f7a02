#include "base/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstdlib>

#include "base/owner.h"

namespace profgrind {

constexpr int mebibyte = 1 << 20;

void keep_freed_memory() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 32 * mebibyte);
  mallopt(M_TRIM_THRESHOLD, 512 * mebibyte);
  mallopt(M_TOP_PAD, 16 * mebibyte);
}

void use_heap_per_thread() {
  mallopt(M_ARENA_MAX, 8);
}

void use_huge_pages() {
  constexpr size_t size = size_t{256} * mebibyte;
  constexpr int default_mmap_max = 65'536;
  // Under `ulimit -v`, address space is too scarce to be reserved in advance.
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
  // Only glibc's allocator accepts this setting. For another, such as a sanitizer's, the block is only a
  // cost.
  if (mallopt(M_MMAP_MAX, 0) != 1) return;
  // The block is freed without being touched. Its pages stay in the heap, and MADV_HUGEPAGE stays in effect.
  const Owner<void, free> block(valloc(size));
  mallopt(M_MMAP_MAX, default_mmap_max);
  if (block) madvise(block.get(), size, MADV_HUGEPAGE);
}

}  // namespace profgrind
